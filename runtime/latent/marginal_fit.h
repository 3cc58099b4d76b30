#pragma once

#include <optional>
#include <span>
#include <vector>

#include "runtime/latent/laplace.h"
#include "runtime/latent/whitening.h"

namespace jrjc {

/// Where Laplace's approximation puts the mass of the scales.
struct MarginalFit {
  /// At the mode with most mass, and the curvature there.
  LatentGaussian mode;
  Whitening whitening;
  /// A Gaussian for that mode, one for each other, and some along each long tail, such as a funnel's neck.
  std::vector<Gaussian> components;
  /// Whether there is one mode, which falls off about as its Gaussian does.
  bool is_compact = true;
  /// Whether a deep valley lies between two modes.
  bool has_several_modes = false;
};

/// Climbs from `start`, from dispersed points and from mirror images of the modes, and then follows each
/// global scale outwards until the density is negligible. Nothing if the modes may be many, a tail does not
/// end, or `laplace` has done `budget` of work.
std::optional<MarginalFit> fit_marginal(Laplace& laplace, std::span<const double> start, double budget,
                                        Random& random);

}  // namespace jrjc
