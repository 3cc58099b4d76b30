#include "runtime/latent/latent_fit.h"

#include <algorithm>
#include <cmath>

#include "runtime/latent/latent_pilot.h"
#include "runtime/latent/scale_survey.h"
#include "runtime/latent/vectors.h"

namespace jrjc {
namespace {

constexpr struct LatentSettings {
  /// In gradients, for each block: about what the pilot runs of four chains would take instead. The survey
  /// may use a share.
  double budget = 1e6, survey_share = 0.4;
  /// Beyond this misfit, jumps are seldom accepted and bridge sampling needs very many draws.
  double largest_misfit = 16;
  /// A frozen fit is kept up to this misfit, and to more the more it saves: the square of a Hessian's work
  /// in these units, up to a limit.
  double frozen_misfit = 0.4, unit_of_work = 20, largest_frozen_misfit = 8;
  /// A smaller block with a cheap Hessian is not worth freezing.
  std::size_t costly_size = 100;
  /// With more scales, predicting the mode from them takes as long as a step of Newton's method.
  std::size_t most_predicting_scales = 40;
} settings;

std::optional<LatentFit> fit_block(Density& density, const LatentBlock& block, std::span<const double> start,
                                   double budget, Random& random) {
  Laplace laplace(density, block);
  std::optional<ScaleSurvey> survey = survey_scales(laplace, start, settings.survey_share * budget, random);
  if (!survey) return std::nullopt;

  const std::size_t scale_count = block.scales.size();
  LatentFit fit{.block = block,
                .anchor = survey->mode,
                .whitening = survey->whitening,
                .slopes = laplace.mode_slopes(survey->mode),
                .scales = {first_indices(scale_count), survey->components},
                .has_several_modes = survey->has_several_modes};
  budget -= laplace.work();
  const bool is_costly =
      block.latent.size() >= settings.costly_size || laplace.hessian_work() >= settings.unit_of_work;
  if ((scale_count == 0 || is_costly) && survey->is_compact &&
      fit.slopes.size() == scale_count * block.latent.size()) {
    const double tolerated =
        std::min(settings.frozen_misfit + std::pow(laplace.hessian_work() / settings.unit_of_work, 2),
                 settings.largest_frozen_misfit);
    fit.is_frozen = true;
    auto frozen =
        refine_fit(density, fit, scale_count == 0 ? settings.largest_misfit : tolerated, budget, random);
    if (frozen || scale_count == 0) return frozen;
    fit.is_frozen = false;
  }
  if (scale_count > settings.most_predicting_scales) fit.slopes.clear();
  return refine_fit(density, std::move(fit), settings.largest_misfit, budget, random);
}

}  // namespace

std::optional<LatentFit> fit_latent(Density& density, std::span<const double> start, double effort,
                                    Random& random) {
  for (const LatentBlock& block : find_latent_blocks(density, start, random)) {
    if (auto fit = fit_block(density, block, start, effort * settings.budget, random)) return fit;
  }
  return std::nullopt;
}

void LatentFit::transfer(Archive& archive) {
  archive(block, anchor, whitening, slopes, is_frozen, latent_shapes, local_shapes, scales, has_several_modes,
          misfit, step_size, nuts_share, step_angle, means, deviations);
  const std::size_t scale_count = block.scales.size();
  const std::size_t size = block.dimension();
  archive.require(anchor.point.size() == size && means.size() == size && deviations.size() == size &&
                  whitening.size() == scale_count && scales.dimension() == scale_count &&
                  !scales.components().empty());
  archive.require(slopes.size() == scale_count * block.latent.size() || (slopes.empty() && !is_frozen));
  archive.require(latent_shapes.fits(block.latent.size(), scale_count) &&
                  local_shapes.fits(scale_count - block.global_count, block.global_count) && step_angle > 0);
}

}  // namespace jrjc
