#pragma once

#include <cstddef>

#include "runtime/approx/fit.h"
#include "runtime/approx/warp.h"

namespace jrjc {

/// Links each coordinate whose gradient grows or shrinks with another coordinate. A link is the regression of
/// that gradient on the terms of its normal's score, which is exact for a normal hierarchy and so holds also
/// in the neck of a funnel that the sample never entered. Empty if there is no funnel, or no gradients.
Warp fit_warp(const PosteriorSample& sample, std::size_t dimension);

/// The sample in the warp's coordinates. Every point has a gradient.
PosteriorSample warped(PosteriorSample sample, const Warp& warp);

}  // namespace jrjc
