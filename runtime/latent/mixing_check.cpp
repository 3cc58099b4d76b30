#include "runtime/latent/mixing_check.h"

#include "runtime/diagnostics/summary.h"
#include "support/running_moments.h"

namespace jrjc {
namespace {

constexpr struct MixingSettings {
  /// A step size that is still being tuned is sometimes too long, so a few divergences mean nothing.
  double divergent_share = 0.008;
  /// At the greatest depth. The summary warns above a tenth of this, but then a longer warm-up seldom pays.
  double cut_short_share = 0.1;
  /// On a Gaussian, NUTS gives 0.4 effective draws of the log density in a step of under 30 gradients.
  double least_effective_share = 0.15, most_evaluations = 100;
  /// For each coordinate. A Gaussian's log density has a variance of a half, and this gives an E-BFMI of 0.6.
  double most_variance = 1.2;
} settings;

}  // namespace

void MixingCheck::add(const StepInfo& step, double log_density) {
  log_densities_.push_back(log_density);
  divergences_ += step.divergent && !step.left_support ? 1 : 0;
  cut_short_ += step.reached_max_depth ? 1 : 0;
  evaluations_ += static_cast<double>(step.evaluations);
}

bool MixingCheck::diverges_often() const { return divergences_ > 1 + settings.divergent_share * steps(); }

bool MixingCheck::is_cut_short() const { return cut_short_ > settings.cut_short_share * steps(); }

bool MixingCheck::is_costly() const { return evaluations_ > settings.most_evaluations * steps(); }

bool MixingCheck::suggests_funnel(std::size_t dimension) const {
  RunningMoments moments;
  for (const double log_density : log_densities_) moments.add(log_density);
  return divergences_ > 0 || effective_draws() < settings.least_effective_share * steps() ||
         moments.sd() * moments.sd() > settings.most_variance * static_cast<double>(dimension);
}

double MixingCheck::efficiency() const { return effective_draws() / evaluations_; }

double MixingCheck::effective_draws() const {
  const std::span<const double> chain = log_densities_;
  const double draws = ess_mean({&chain, 1});
  return draws > 1 ? draws : 1;
}

}  // namespace jrjc
