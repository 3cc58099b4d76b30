#pragma once

#include <optional>

#include "runtime/latent/latent_fit.h"

namespace jrjc {

/// Runs a chain in the terms of `fit`, in windows that double. After each it fits the shapes and the scales'
/// distribution again, until the fit is close, gains no more, or has used up `budget`, from which the work is
/// taken. Nothing unless its `ratio_variance` is then at most `largest_variance` and its chain mixes.
std::optional<LatentFit> refine_fit(Density& density, LatentFit fit, double largest_variance, double& budget,
                                    Random& random);

}  // namespace jrjc
