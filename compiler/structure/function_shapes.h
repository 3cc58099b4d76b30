#pragma once

// What the library's functions do to the shape of a density.

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace jrjc::structure {

enum class FunctionShape : std::uint8_t {
  /// It adds, selects or rearranges.
  Linear,
  /// It is linear in each of two arguments.
  Product,
  /// Monotone, with values of either sign, or of one.
  Monotone,
  Positive,
  /// Monotone for a positive argument, as `square` is. This is the default.
  Folding,
  /// It chooses among its arguments, or moves in steps.
  Switching,
  Periodic,
  Solver,
  /// A log density or a distribution function.
  Probability,
};

FunctionShape function_shape(std::string_view name);

struct DistributionShape {
  /// The arguments after the variate that are locations are those from `first_location` to before `end`.
  std::size_t first_location = 1, end = 2;
  /// Whether it is log-concave in the variate and the locations.
  bool is_log_concave = false;
  /// Whether each observation can hold a mode of the location.
  bool is_heavy_tailed = false;
};

/// Of a function whose shape is `Probability`.
DistributionShape distribution_shape(std::string_view name);

}  // namespace jrjc::structure
