#pragma once

#include <optional>
#include <span>
#include <vector>

#include "runtime/search/peaks.h"

namespace jrjc::search {

/// Climbs from `starts`, from the prior and from anywhere, and scans each rugged score through the heaviest
/// peak. Returns that peak, unless another that matters lies across a valley from it.
std::optional<Peak> find_sole_peak(Landscape& landscape, std::span<const std::vector<double>> starts,
                                   double effort, Random& random);

}  // namespace jrjc::search
