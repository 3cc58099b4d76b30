#pragma once

#include <span>
#include <vector>

#include "runtime/loo/likelihood.h"
#include "runtime/loo/posterior_draws.h"
#include "runtime/loo/psis.h"

namespace jrjc::loo {

struct Importance {
  std::vector<LeftOut> observations;
  /// The Monte Carlo error that they share, since the draws are the same for all.
  double shared_mcse = 0;
};

/// Leaves out each observation by importance sampling, in bounded memory. There is one of `likelihoods` for
/// each thread, and the result does not depend on their number. Throws InputError if a term is not finite.
Importance leave_out_by_importance(const PosteriorDraws& draws, std::span<Likelihood> likelihoods);

}  // namespace jrjc::loo
