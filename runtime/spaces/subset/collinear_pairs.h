#pragma once

#include <utility>
#include <vector>

#include "runtime/spaces/subset/expansion.h"

namespace jrjc::family {

using CandidatePair = std::pair<Candidate, Candidate>;

/// Pairs of free candidates in the expansion's core that are nearly collinear. Their difference may matter
/// although neither does alone, and then no single flip leads to them.
std::vector<CandidatePair> find_collinear_pairs(const Expansion& expansion, const SubsetPrior& prior);

}  // namespace jrjc::family
