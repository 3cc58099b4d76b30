#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "runtime/search/landscape.h"

namespace jrjc::search {

/// What a scan along one score found.
struct Scan {
  /// Starts for climbs, the most promising first: by the height that a Newton step along the other scores
  /// promises, and by the height as it stands.
  std::vector<std::vector<double>> by_promise, by_height;
  std::size_t points = 0;
  /// Whether it needed no more points than it was allowed.
  bool is_resolved = true;
};

/// Moves one score of `base` across its prior, on a grid as fine as the landscape is rough there. For the
/// frequency of a sinusoid, the promises are a periodogram.
Scan scan(Landscape& landscape, std::span<const double> base, std::size_t score, std::size_t most_points,
          Random& random);

}  // namespace jrjc::search
