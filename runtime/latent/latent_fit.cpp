#include "runtime/latent/latent_fit.h"

#include <algorithm>
#include <cmath>

#include "runtime/latent/latent_pilot.h"
#include "runtime/latent/marginal_fit.h"
#include "runtime/latent/vectors.h"

namespace jrjc {
namespace {

constexpr struct LatentSettings {
  /// In gradients, for each block: about what the pilot runs of four chains would take instead. The marginal
  /// fit may use a share.
  double budget = 1e6, marginal_share = 0.4;
  /// Where the length of their trajectories has been measured, the budget grows by this many of them.
  double pilot_steps = 12'000;
  /// Beyond this `ratio_variance`, jumps are seldom accepted and bridge sampling needs very many draws.
  double largest_variance = 24;
  /// Up to this dimension pilot runs fit a full covariance well, and do better than a fit beyond this limit.
  std::size_t moderate_dimension = 500;
  double largest_variance_if_moderate = 8;
  /// A frozen fit is kept up to this `ratio_variance`, and to more the more it saves: the square of a
  /// Hessian's work in these units, up to a limit.
  double frozen_variance = 0.4, unit_of_work = 20, largest_frozen_variance = 8;
  /// A smaller block with a cheap Hessian is not worth freezing.
  std::size_t costly_size = 100;
  /// With more scales, predicting the mode from them takes as long as a step of Newton's method.
  std::size_t most_predicting_scales = 40;
} settings;

std::optional<LatentFit> fit_block(Density& density, const LatentBlock& block, std::span<const double> start,
                                   const LatentRequest& request, Random& random) {
  double budget = request.effort * settings.budget;
  Laplace laplace(density, block);
  std::optional<MarginalFit> marginal =
      fit_marginal(laplace, start, settings.marginal_share * budget, random);
  if (!marginal) return std::nullopt;

  const std::size_t scale_count = block.scales.size();
  LatentFit fit{.block = block,
                .anchor = marginal->mode,
                .whitening = marginal->whitening,
                .slopes = laplace.mode_slopes(marginal->mode),
                .scales = {first_indices(scale_count), marginal->components},
                .has_several_modes = marginal->has_several_modes};
  budget -= laplace.work();
  const double largest_variance = block.dimension() <= settings.moderate_dimension
                                      ? settings.largest_variance_if_moderate
                                      : settings.largest_variance;
  const bool is_costly =
      block.latent.size() >= settings.costly_size || laplace.hessian_work() >= settings.unit_of_work;
  if ((scale_count == 0 || is_costly) && marginal->is_compact &&
      fit.slopes.size() == scale_count * block.latent.size()) {
    const double tolerated =
        std::min(settings.frozen_variance + std::pow(laplace.hessian_work() / settings.unit_of_work, 2),
                 settings.largest_frozen_variance);
    fit.is_frozen = true;
    auto frozen = refine_fit(density, fit, scale_count == 0 ? largest_variance : tolerated, budget, random);
    if (frozen || scale_count == 0) return frozen;
    fit.is_frozen = false;
  }
  if (scale_count > settings.most_predicting_scales) fit.slopes.clear();
  if (request.allows_joint_walk && !fit.has_several_modes) {
    fit.joint_walk = try_joint_walk(density, laplace, fit.anchor.point, random);
    budget += request.effort * settings.pilot_steps * fit.joint_walk.length;
  }
  return refine_fit(density, std::move(fit), largest_variance, budget, random);
}

}  // namespace

std::optional<LatentFit> fit_latent(Density& density, std::span<const double> start,
                                    const LatentRequest& request, Random& random) {
  for (const LatentBlock& block : find_latent_blocks(density, start, random)) {
    if (auto fit = fit_block(density, block, start, request, random)) return fit;
  }
  return std::nullopt;
}

void LatentFit::transfer(Archive& archive) {
  archive(block, anchor, whitening, slopes, is_frozen, latent_shapes, local_shapes, scales, has_several_modes,
          ratio_variance, step_size, nuts_share, joint_walk, repeats, step_angle, means, deviations);
  const std::size_t scale_count = block.scales.size();
  const std::size_t size = block.dimension();
  archive.require(anchor.point.size() == size && means.size() == size && deviations.size() == size &&
                  whitening.size() == scale_count && scales.dimension() == scale_count &&
                  !scales.components().empty());
  archive.require(repeats >= 1 && repeats <= most_repeats && joint_walk.trajectories >= 0 &&
                  joint_walk.trajectories <= JointWalk::most_trajectories &&
                  (joint_walk.trajectories == 0 || joint_walk.metric.dimension() == size));
  archive.require(slopes.size() == scale_count * block.latent.size() || (slopes.empty() && !is_frozen));
  archive.require(latent_shapes.fits(block.latent.size(), scale_count) &&
                  local_shapes.fits(scale_count - block.global_count, block.global_count) && step_angle > 0);
}

}  // namespace jrjc
