#include "runtime/search/sole_peak.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "runtime/search/scan.h"

namespace jrjc::search {
namespace {

constexpr struct SolePeakSettings {
  /// Of each kind of random start, times the effort.
  double climbs = 6;
  /// A scan that needs more points has found an oscillation.
  std::size_t points_per_scan = 2000;
  /// Of each ranking of a scan's starts. One that is this near in its score is the peak itself.
  std::ptrdiff_t starts_per_scan = 3;
  double same_score = 0.1;
} settings;

}  // namespace

std::optional<Peak> find_sole_peak(Landscape& landscape, std::span<const std::vector<double>> starts,
                                   double effort, Random& random) {
  Peaks peaks(landscape, 1);
  const auto has_rival = [&] {
    const std::vector<std::size_t> ranked = peaks.ranked();
    return std::ranges::any_of(ranked, [&](std::size_t i) {
      return are_apart(landscape, peaks.all()[ranked.front()].fit.mean, peaks.all()[i].fit.mean,
                       Path::Coordinates);
    });
  };
  for (const std::vector<double>& start : starts) peaks.climb_from(start);
  for (double done = 0; done < effort * settings.climbs; ++done) {
    peaks.climb_from(landscape.random_start(random));
    peaks.climb_from(landscape.prior_start(random));
  }
  if (peaks.all().empty() || has_rival()) return std::nullopt;

  const std::vector<double> top = peaks.all()[peaks.ranked().front()].fit.mean;
  peaks.climb_from(landscape.mirrored(top));
  peaks.climb_likelihood_from(top);
  for (std::size_t score = 0; score < top.size(); ++score) {
    if (landscape.coordinate(score).shape < Shape::Rugged) continue;
    const Scan found = scan(landscape, top, score, settings.points_per_scan, random);
    if (!found.is_resolved) return std::nullopt;
    for (const auto* ranking : {&found.by_promise, &found.by_height}) {
      for (const std::vector<double>& start : std::views::take(*ranking, settings.starts_per_scan)) {
        if (std::abs(start[score] - top[score]) > settings.same_score) peaks.climb_from(start);
      }
    }
  }
  const Peak& best = peaks.all()[peaks.ranked().front()];
  return has_rival() || are_apart(landscape, top, best.fit.mean, Path::Coordinates) ? std::nullopt
                                                                                    : std::optional(best);
}

}  // namespace jrjc::search
