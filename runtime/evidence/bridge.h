#pragma once

#include <span>

#include "jrjc/summary.h"

namespace jrjc {

/// The log normalising constant of a density p by the optimal bridge (Meng and Wong 1996) to a normalised q,
/// with the error of Fruehwirth-Schnatter (2004). Both spans hold log p - log q: `at_posterior` along a chain
/// that samples p, and `at_proposal` at draws of q, in independent groups of `group_size`. The chain must not
/// be the one that q was fitted to. Not defined if p is zero at all draws of q.
Estimate bridge_estimate(std::span<const double> at_posterior, std::span<const double> at_proposal,
                         std::size_t group_size = 1);

/// Whether that `estimate` rests on a few draws of q, in a tail whose Pareto k is too high for its error to
/// be known (Micaletto and Vehtari 2025).
bool has_heavy_tail(std::span<const double> at_posterior, std::span<const double> at_proposal,
                    double estimate);

}  // namespace jrjc
