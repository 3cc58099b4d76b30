#include "runtime/search/angles.h"

#include <cmath>

#include "runtime/diagnostics/normal.h"

namespace jrjc::search {
namespace {

constexpr struct AngleSettings {
  /// Half of the steps are a whole difference, and the others down to this share of one.
  double least_share = 0.03;
  /// A logit so large is at the end of its range, to within the tolerance of the density.
  double end = 25, tolerance = 1e-6;
} settings;

}  // namespace

AngleMoves::AngleMoves(Landscape& landscape, std::span<const Walker> guides) : landscape_(&landscape) {
  for (const Walker& guide : guides) {
    std::vector<double>& shares = guides_.emplace_back();
    for (const std::size_t score : landscape.angles()) shares.push_back(normal_cdf(guide.scores[score]));
  }
}

// The step is symmetric in the shares, where the prior's part of the height is flat.
void AngleMoves::turn(Walker& walker, Moves& moves, Random& random) {
  const std::span<const std::size_t> angles = landscape_->angles();
  if (angles.empty()) return;
  const std::size_t entry = landscape_->coordinate(angles[random.index(angles.size())]).entry;
  const std::vector<double>& from = guides_[random.index(guides_.size())];
  const std::vector<double>& to = guides_[random.index(guides_.size())];
  const double length = random.uniform() < 0.5 ? 1 : std::pow(settings.least_share, random.uniform());
  proposed_ = walker;
  for (std::size_t i = 0; i < angles.size(); ++i) {
    if (landscape_->coordinate(angles[i]).entry != entry) continue;
    double& score = proposed_.scores[angles[i]];
    double share = normal_cdf(score) + length * std::remainder(to[i] - from[i], 1);
    share -= std::floor(share);
    if (!(share > 0 && share < 1)) return;
    score = normal_quantile(share);
  }
  proposed_.height = landscape_->folded_height(proposed_.scores);
  if (!std::isfinite(proposed_.height)) return;
  const auto in_shares = [&](const Walker& each) {
    return moves.log_target(each) + (log_likelihood_of(each) - each.height);
  };
  if (in_shares(proposed_) - in_shares(walker) > -random.exponential()) std::swap(walker, proposed_);
}

bool is_angle(Density& density, std::vector<double> point, std::size_t coordinate) {
  point[coordinate] = -settings.end;
  const double at_one_end = density.log_density(point);
  point[coordinate] = settings.end;
  return std::abs(density.log_density(point) - at_one_end) < settings.tolerance * (1 + std::abs(at_one_end));
}

}  // namespace jrjc::search
