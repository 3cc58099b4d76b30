#pragma once

#include <optional>
#include <span>
#include <vector>

#include "runtime/approx/mixture.h"
#include "runtime/latent/joint_walk.h"
#include "runtime/latent/reshaping.h"
#include "runtime/latent/shared_fit.h"
#include "runtime/latent/whitening.h"

namespace jrjc {

/// What has been learned about a posterior with a latent block: a distribution of the scales, a transport
/// from a standard normal to the latent coordinates given those, and the tuning of a kernel in its terms.
struct LatentFit {
  LatentBlock block;

  /// At the scales' mode, with the Gaussian of the curvature there. `slopes` may be empty.
  LatentGaussian anchor;
  Whitening whitening;
  std::vector<double> slopes;
  /// If so, the conditional Gaussian at any scales is the anchor's, moved along `slopes`, and no Hessian is
  /// needed. `latent_shapes` then makes up for the rest, which it can where the scales are well determined.
  bool is_frozen = false;
  /// Of the latent coordinates after that Gaussian has whitened them.
  Reshaping latent_shapes;

  /// `scales` describes the local ones after `local_shapes` has been undone.
  Reshaping local_shapes;
  Mixture scales;
  bool has_several_modes = false;

  /// The variance, over the posterior, of its log ratio to all of this.
  double ratio_variance = 0;
  /// Of NUTS in the scales, and the share of steps that take it.
  double step_size = 0.5, nuts_share = 1;
  /// It takes the place of that NUTS if it has trajectories.
  JointWalk joint_walk;
  /// Where the latent coordinates have most of the `ratio_variance`, this many of their draws share one
  /// Hessian.
  std::int64_t repeats = 1;
  static constexpr std::int64_t most_repeats = 10;
  /// Of Hamiltonian steps in the latent coordinates.
  double step_angle = 0.8;
  /// Of each coordinate of the posterior.
  std::vector<double> means, deviations;

  void transfer(Archive& archive);
};

/// Learns it from a point where `density` is finite. `may_have_latent_block` must hold. Nothing if it has no
/// such block, may have many modes, or is not close to Gaussian given the scales.
std::optional<LatentFit> fit_latent(Density& density, std::span<const double> start,
                                    const LatentRequest& request, Random& random);

}  // namespace jrjc
