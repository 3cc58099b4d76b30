#include "runtime/search/peaks.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

#include "runtime/search/adaptive_mixture.h"
#include "support/categorical.h"

namespace jrjc::search {
namespace {

constexpr struct PeakSettings {
  /// A peak with less of the mass is left to the tails of the others.
  double least_share = 1e-4;
  /// A point belongs to a peak within this squared distance in its Gaussian, if that also predicts its height
  /// so closely. The second test keeps a spike apart from the plateau around it.
  double same_place = 2, same_height = 1;
  /// A valley is this much below the lower peak, at one of so many points.
  double valley_depth = 1.5;
  int valley_points = 16;
  /// Of the prior, in a climb of the likelihood. What is left keeps it from infinity.
  double removed_share = 0.999;
} settings;

}  // namespace

std::optional<std::size_t> Peaks::holder_of(std::span<const double> scores, double height) const {
  std::vector<double> offset(scores.size());
  for (std::size_t i = 0; i < peaks_.size(); ++i) {
    const Peak& peak = peaks_[i];
    if (std::abs(height - peak.height) > settings.same_place + settings.same_height) continue;
    std::ranges::transform(scores, peak.fit.mean, offset.begin(), std::minus());
    standardise(peak.fit, offset);
    const double squares = std::transform_reduce(offset.begin(), offset.end(), offset.begin(), 0.0);
    if (squares < settings.same_place && std::abs(peak.height - squares / 2 - height) < settings.same_height)
      return i;
  }
  return std::nullopt;
}

std::optional<std::size_t> Peaks::climb_from(std::span<const double> start) {
  std::optional<std::size_t> known;
  std::optional<Peak> peak =
      climb(*landscape_, start, {least_curvature_, 0, [&](std::span<const double> scores, double height) {
                                   return (known = holder_of(scores, height)).has_value();
                                 }});
  if (!peak) return known;
  log_total_ = peaks_.empty() ? peak->log_mass : log_sum_exp(std::array{log_total_, peak->log_mass});
  peaks_.push_back(std::move(*peak));
  return peaks_.size() - 1;
}

void Peaks::climb_likelihood_from(std::span<const double> start) {
  if (!landscape_->has_prior()) return;
  const ClimbOptions options{least_curvature_ * (1 - settings.removed_share), settings.removed_share};
  if (const std::optional<Peak> top = climb(*landscape_, start, options)) climb_from(top->fit.mean);
}

double Peaks::share(std::size_t peak) const { return std::exp(peaks_[peak].log_mass - log_total_); }

bool Peaks::matters(std::size_t peak) const { return share(peak) >= settings.least_share; }

std::vector<std::size_t> Peaks::ranked() const {
  std::vector<std::size_t> positions;
  for (std::size_t i = 0; i < peaks_.size(); ++i) {
    if (matters(i)) positions.push_back(i);
  }
  std::ranges::stable_sort(positions, std::greater(), [&](std::size_t i) { return peaks_[i].log_mass; });
  return positions;
}

bool are_apart(Landscape& landscape, std::span<const double> first, std::span<const double> second,
               Path path) {
  const double lower = std::min(landscape.height(first), landscape.height(second));
  std::vector<double> scores(landscape.dimension());
  const auto on_path = [&](std::span<const double> end) {
    if (path == Path::Scores) return std::vector<double>(end.begin(), end.end());
    std::vector<double> point(landscape.chart().quantiles.size());
    landscape.chart().to_point(end, point);
    return point;
  };
  const std::vector<double> from = on_path(first);
  const std::vector<double> to = on_path(second);
  std::vector<double> between(from.size());
  for (int point = 0; point < settings.valley_points; ++point) {
    // Closer together near the ends, where the valley around a narrow peak is.
    const double share = std::pow(std::sin(std::numbers::pi / 2 * (point + 0.5) / settings.valley_points), 2);
    for (std::size_t i = 0; i < between.size(); ++i) between[i] = std::lerp(from[i], to[i], share);
    if (path == Path::Coordinates) landscape.chart().to_scores(between, scores);
    if (landscape.height(path == Path::Coordinates ? scores : between) < lower - settings.valley_depth)
      return true;
  }
  return false;
}

std::vector<double> draw_near(Landscape& landscape, const Peak& peak, Random& random) {
  constexpr int attempts = 8;
  Mixture around = mixture_of({peak.fit});
  std::vector<double> scores(landscape.dimension());
  for (int attempt = 0; attempt < attempts; ++attempt) {
    around.draw(random, scores);
    // What the domain cuts off a peak lies elsewhere in it, where there may be no peak to find.
    landscape.fold(scores);
    if (landscape.folded_height(scores) > peak.height - 10 - static_cast<double>(scores.size()))
      return scores;
  }
  return peak.fit.mean;
}

}  // namespace jrjc::search
