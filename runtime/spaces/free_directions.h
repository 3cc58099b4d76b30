#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "compiler/syntax/type.h"
#include "runtime/model/model.h"

namespace jrjc {

/// What holds the parameter's values without their constraint. `Invalid` where `append_free_directions` does
/// not know the type.
BaseType plain_type(const Variable& parameter);

/// A way to change a constrained value that keeps its constraint: `entry` goes up by one and `dependent` by
/// `slope`. Both are positions among the values of a draw.
struct FreeDirection {
  std::size_t entry = 0;
  std::size_t dependent = 0;
  double slope = 0;
};

/// Appends one direction for each degree of freedom that `variable` has at `values`. Their entries are the
/// coordinates in which Stan's densities for that type are written, but for a constant factor in volume,
/// whose log is returned.
double append_free_directions(const Variable& variable, std::span<const double> values,
                              std::vector<FreeDirection>& directions);

}  // namespace jrjc
