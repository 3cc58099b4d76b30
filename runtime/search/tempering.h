#pragma once

#include <cstddef>
#include <vector>

#include "runtime/search/adaptive_mixture.h"
#include "runtime/search/moves.h"

namespace jrjc::search {

struct Tempered {
  /// At the posterior, though perhaps not in all of its modes. Empty if the prior gave no possible point.
  std::vector<Walker> walkers;
  /// A few from each temperature on the way.
  std::vector<Walker> passed;
  AdaptiveMixture mixture;
};

/// Takes `count` draws of the prior to the posterior, by sequential Monte Carlo with adaptive tempering (Del
/// Moral, Doucet and Jasra 2006; Jasra et al. 2011).
Tempered temper(Landscape& landscape, std::size_t count, Random& random);

}  // namespace jrjc::search
