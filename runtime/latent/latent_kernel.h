#pragma once

#include <memory>
#include <span>

#include "runtime/approx/learned_posterior.h"
#include "runtime/latent/latent_fit.h"

namespace jrjc {

/// The approximation and the kernel of a fit, which share their working memory. `density` must outlive them.
/// `order` is as in Mixture.
LearnedPosterior::Given make_latent_posterior(Density& density, std::shared_ptr<const LatentFit> fit,
                                              std::span<const std::size_t> order,
                                              const KernelSettings& kernel);

/// Moves the state into the bulk of the posterior that such a kernel samples.
void settle(const LatentFit& fit, LearnedPosterior& posterior, State& state, Random& random);

/// A kernel for a chain that never jumps. Each of its steps has a Hamiltonian trajectory to report.
std::unique_ptr<Kernel> make_latent_kernel(Density& density, std::shared_ptr<const LatentFit> fit,
                                           const KernelSettings& kernel);

}  // namespace jrjc
