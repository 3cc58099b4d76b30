#pragma once

// How a chain uses the mixture that a search found. The arguments must outlive what is made of them.

#include <memory>

#include "runtime/approx/approximation.h"
#include "runtime/kernels/kernel.h"
#include "runtime/search/search.h"

namespace jrjc::search {

/// In the model's coordinates, and with the symmetry of the posterior.
std::unique_ptr<Approximation> make_proposal(const Problem& problem, const Result& result);

/// A kernel that moves among all the modes and labellings. Each step ends with one of `local`, unless that is
/// null, and only `local` needs warm-up.
std::unique_ptr<Kernel> make_mixture_kernel(const Problem& problem, const Result& result, Density& density,
                                            std::unique_ptr<Kernel> local = nullptr);

}  // namespace jrjc::search
