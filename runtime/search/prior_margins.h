#pragma once

#include <optional>
#include <span>
#include <vector>

#include "runtime/search/problem.h"
#include "runtime/search/quantiles.h"

namespace jrjc::search {

struct PriorMargins {
  /// Nothing for a coordinate whose prior is flat, or as good as flat.
  std::vector<std::optional<Quantiles>> quantiles;
  /// Whether one of them has a spike and a slab, which no single step size suits.
  bool has_spike = false;
};

/// The marginal distribution of each coordinate, from Gibbs sampling with tabulated conditionals. It is close
/// where the coordinates are independent, and otherwise rough and wide.
PriorMargins margins_of(Density& prior, const Problem& problem, Random& random);

}  // namespace jrjc::search
