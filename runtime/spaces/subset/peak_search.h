#pragma once

#include <span>
#include <vector>

#include "runtime/spaces/subset/expansion.h"

namespace jrjc::family {

/// Allowed subsets that the expansion favours over their neighbours, the best first, and no two within one
/// flip. The search starts from `reference`, from no candidate, from the whole core, and from each candidate
/// together with those that it requires and those that nearly reproduce it. It is repeated without the best
/// subset's candidates, to find other explanations. It evaluates no density.
std::vector<std::vector<Candidate>> find_peaks(const Expansion& expansion, const SubsetPrior& prior,
                                               std::span<const Candidate> reference);

}  // namespace jrjc::family
