#pragma once

#include <optional>
#include <span>
#include <vector>

#include "runtime/latent/laplace.h"
#include "runtime/latent/whitening.h"

namespace jrjc {

/// A mode of Laplace's approximation of the scales' marginal, with the Gaussian of its curvature.
struct MarginalMode {
  LatentGaussian conditional;
  Whitening whitening;

  [[nodiscard]] double log_mass() const { return conditional.log_marginal + whitening.log_determinant(); }
};

/// The conditional at `scales`, precisely enough to optimise with. Newton's method starts from `near`.
std::optional<LatentGaussian> condition_near(Laplace& laplace, const LatentGaussian& near,
                                             std::span<const double> scales);

/// Minus the Hessian of the log marginal, by differences whose steps a rough `covariance` sets.
std::optional<std::vector<double>> marginal_precision(Laplace& laplace, const LatentGaussian& at,
                                                      std::span<const double> covariance);

/// Climbs by BFGS from `start`, a point in all coordinates. If it arrives at one of `known`, that is the
/// result. Nothing if it finds no mode before `laplace` has done `budget` of work.
std::optional<MarginalMode> find_marginal_mode(Laplace& laplace, std::vector<double> start,
                                               std::span<const MarginalMode> known, double budget);

}  // namespace jrjc
