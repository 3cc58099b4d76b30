#include "runtime/search/set_up.h"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "runtime/search/angles.h"
#include "runtime/search/climb.h"
#include "runtime/search/necks.h"
#include "runtime/search/peaks.h"
#include "runtime/search/prior_margins.h"
#include "runtime/search/scan.h"

namespace jrjc::search {
namespace {

constexpr struct SetUpSettings {
  /// Where the prior is flat, it is taken to be at least as wide as Stan's starts.
  double least_flat_scale = 2;
  /// Enough to tell a frequency from a phase.
  std::size_t points_of_trial_scan = 1000;
  /// The peaks at which a symmetry is tried, and the images of each.
  int peaks = 3, images = 4;
} settings;

/// Returns the peak that a climb from `point` reaches. Where the prior is flat, the chart covers both that
/// and zero.
std::vector<double> choose_quantiles(const PriorMargins& margins, Landscape& landscape,
                                     std::vector<double> point, Chart& chart) {
  for (std::size_t i = 0; i < point.size(); ++i)
    chart.quantiles[i] = margins.quantiles[i].value_or(Quantiles(0, settings.least_flat_scale));
  std::vector<double> scores(point.size());
  chart.to_scores(point, scores);
  if (const std::optional<Peak> peak = climb(landscape, scores, {})) chart.to_point(peak->fit.mean, point);
  for (std::size_t i = 0; i < point.size(); ++i) {
    if (!margins.quantiles[i])
      chart.quantiles[i] =
          Quantiles(point[i] / 2, std::max(settings.least_flat_scale, std::abs(point[i]) / 2));
  }
  return point;
}

/// Whether the symmetry takes some peak across a valley. Independent draws of one distribution have a
/// symmetry too, but only one mode, which a domain would cut to a sliver.
bool has_distant_images(const Problem& problem, const Domain& domain, const Chart& chart,
                        Landscape& landscape, std::vector<double> top, Random& random) {
  std::vector<double> scores(top.size());
  std::vector<double> image(top.size());
  chart.to_scores(top, scores);
  for (int peak = 1;; ++peak) {
    for (int i = 0; i < settings.images; ++i) {
      chart.to_point(scores, top);
      domain.unfold(problem.symmetry, random, top);
      chart.to_scores(top, image);
      if (are_apart(landscape, scores, image)) return true;
    }
    if (peak == settings.peaks) return false;
    if (const std::optional<Peak> other = climb(landscape, landscape.random_start(random), {}))
      scores = other->fit.mean;
  }
}

/// By trial scans through `top`, of a chart that has neither yet.
void choose_order_and_domain(const Problem& problem, Landscape& landscape, const std::vector<double>& top,
                             Random& random, Chart& chart) {
  std::vector<double> scores(top.size());
  chart.to_scores(top, scores);
  std::vector<std::tuple<std::size_t, bool, Shape>> fineness;
  for (const Coordinate& coordinate : problem.coordinates) {
    const std::size_t points =
        coordinate.shape == Shape::Spiky
            ? scan(landscape, scores, fineness.size(), settings.points_of_trial_scan, random).points
            : 0;
    fineness.emplace_back(points, !coordinate.is_scale, coordinate.shape);
  }
  const auto fineness_of = [&](std::size_t coordinate) { return fineness[coordinate]; };
  const Symmetry& symmetry = problem.symmetry;
  if (!symmetry.keys.empty()) {
    const auto of_key = [&](const std::vector<std::size_t>& key) {
      return fineness[std::ranges::max(key, {}, fineness_of)];
    };
    const Domain domain = symmetry.rows.empty()
                              ? Domain::ordered_by(std::ranges::max(symmetry.keys, {}, of_key))
                              : Domain::triangular_at(symmetry, top);
    if (has_distant_images(problem, domain, chart, landscape, top, random)) chart.domain = domain;
  }
  std::ranges::stable_sort(chart.order, std::greater(), fineness_of);
  for (const std::size_t zero : chart.domain.zeros()) std::erase(chart.order, zero);
}

}  // namespace

SetUp set_up(const Problem& problem, Density& density, Density* prior, Density* averaged, Random& random) {
  const std::size_t size = density.dimension();
  const std::vector<double> start = problem.start(random).point;
  const PriorMargins margins = prior != nullptr ? margins_of(*prior, problem, random)
                                                : PriorMargins{std::vector<std::optional<Quantiles>>(size)};
  SetUp result{Chart::identity(size), {start}, margins.has_spike};
  Chart& chart = result.chart;
  Landscape landscape(problem, chart, density);
  std::vector<double> top = choose_quantiles(margins, landscape, start, chart);
  if (averaged != nullptr) {
    Landscape rival(problem, chart, *averaged);
    std::vector<double> scores(size);
    chart.to_scores(top, scores);
    if (const std::optional<Peak> peak = climb(rival, scores, {}))
      chart.to_point(peak->fit.mean, result.starts.emplace_back(size));
  }
  choose_order_and_domain(problem, landscape, top, random, chart);
  for (std::size_t score = 0; score < chart.order.size(); ++score) {
    const Coordinate& coordinate = problem.coordinates[chart.order[score]];
    if (coordinate.shape == Shape::Spiky && coordinate.is_constrained &&
        is_angle(density, top, chart.order[score]))
      chart.angles.push_back(score);
  }
  for (std::vector<double>& scores : result.starts) {
    std::vector<double> point = std::exchange(scores, std::vector<double>(chart.order.size()));
    chart.domain.fold(problem.symmetry, point);
    chart.to_scores(point, scores);
  }
  if (!problem.has_solver) {
    std::vector<double> scores(chart.order.size());
    chart.domain.fold(problem.symmetry, top);
    chart.to_scores(top, scores);
    result.necks = find_necks(landscape, result.starts.front(), scores, random);
  }
  return result;
}

}  // namespace jrjc::search
