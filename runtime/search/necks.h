#pragma once

#include <span>
#include <vector>

#include "runtime/search/landscape.h"

namespace jrjc::search {

/// The scales that a climb takes into the neck of a funnel, far below where a short run of NUTS keeps them.
/// `top` is where a climb from `start` has ended.
std::vector<Neck> find_necks(Landscape& landscape, std::span<const double> start, std::span<const double> top,
                             Random& random);

}  // namespace jrjc::search
