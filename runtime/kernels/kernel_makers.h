#pragma once

#include <memory>

#include "runtime/kernels/kernel.h"

namespace jrjc {

/// NUTS, with a metric and a step size that are learned in warm-up.
std::unique_ptr<Kernel> make_nuts_kernel(Density& density, const KernelSettings& settings);

/// NUTS, and slice sampling for the coordinates along which warm-up finds steps in the density.
std::unique_ptr<Kernel> make_mixed_kernel(Density& density, const KernelSettings& settings);

/// Metropolis with a normal proposal whose covariance and scale are learned in warm-up. It takes `repeats`
/// steps for each that it is asked for.
std::unique_ptr<Kernel> make_random_walk_kernel(Density& density, const KernelSettings& settings,
                                                std::size_t repeats);

/// Metropolis-Hastings on each coordinate in turn, proposing uniformly within a window around the constrained
/// value that is clipped at its bounds.
std::unique_ptr<Kernel> make_window_kernel(Density& density, const KernelSettings& settings);

/// Adaptive rejection Metropolis sampling of each coordinate in turn.
std::unique_ptr<Kernel> make_gibbs_kernel(Density& density);

}  // namespace jrjc
