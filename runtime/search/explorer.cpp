#include "runtime/search/explorer.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "runtime/search/scan.h"

namespace jrjc::search {
namespace {

/// The counts are multiplied by the effort.
constexpr struct ExplorerSettings {
  /// There are this many local searches, and twice as many more as it took to find the last major peak. With
  /// fewer, both halves of a search too often find only one of two equal modes.
  double local_searches = 5, most_local_searches = 24;
  double major_share = 0.05;
  /// The same for plain climbs and any peak that matters.
  double climbs = 16, most_climbs = 160;
  /// The heaviest peaks are scanned along every rugged score, and the likelihood is climbed from them.
  double thorough_peaks = 3;
  /// A scan's starts are climbed until this many in a row have led to nothing that matters.
  double patience_if_spiky = 5, patience = 2;
  double points_per_scan = 200'000;
  /// What goes beyond the least of each is cut off after so many evaluations.
  double evaluations = 250'000;
} settings;

}  // namespace

std::size_t Explorer::scan_from(std::size_t peak, std::size_t score, Random& random) {
  const auto [entry, is_new] = scanned_.try_emplace({peak, score}, peak);
  std::size_t& best = entry->second;
  if (!is_new) return best;
  const Scan found = scan(*landscape_, peaks_.all()[peak].fit.mean, score,
                          static_cast<std::size_t>(effort_ * settings.points_per_scan), random);
  is_resolved_ = is_resolved_ && (found.is_resolved || !peaks_.matters(peak));
  const double patience =
      std::sqrt(effort_) *
      (landscape_->coordinate(score).shape == Shape::Spiky ? settings.patience_if_spiky : settings.patience);
  for (const auto* starts : {&found.by_promise, &found.by_height}) {
    double in_vain = 0;
    for (std::size_t i = 0; i < starts->size() && in_vain < patience; ++i) {
      const std::size_t known = peaks_.all().size();
      const std::optional<std::size_t> reached = peaks_.climb_from((*starts)[i]);
      if (reached && peaks_.all()[*reached].log_mass > peaks_.all()[best].log_mass) best = *reached;
      // Many starts may lead back to where the scan began.
      const bool is_fruitful = reached && peaks_.matters(*reached) && *reached != peak;
      in_vain = is_fruitful ? 0 : in_vain + 1;
      if (is_fruitful && *reached >= known && !has_budget()) in_vain = patience;
    }
  }
  return best;
}

std::size_t Explorer::improve(std::size_t peak, Random& random) {
  const std::size_t size = landscape_->dimension();
  for (std::size_t score = 0, unchanged = 0; unchanged < size; score = (score + 1) % size, ++unchanged) {
    if (landscape_->coordinate(score).shape != Shape::Spiky) continue;
    const std::size_t best = scan_from(peak, score, random);
    if (peaks_.all()[best].log_mass < peaks_.all()[peak].log_mass + 1) continue;
    peak = best;
    unchanged = 0;
  }
  return peak;
}

void Explorer::explore(const std::function<std::vector<double>()>& next_start, double effort,
                       Random& random) {
  effort_ = effort;
  last_evaluation_ = landscape_->evaluations() + static_cast<std::int64_t>(effort * settings.evaluations);
  is_resolved_ = true;
  scanned_.clear();

  // `attempt` returns whether it found something new.
  const auto repeat = [&](double least, double most, const std::function<bool()>& attempt) {
    double more = 0;
    for (double done = 1;
         done <= effort * least || (done <= std::min(effort * least + more, effort * most) && has_budget());
         ++done) {
      if (attempt()) more = 2 * (done - 1);
    }
  };
  std::set<std::size_t> ends;
  repeat(settings.local_searches, settings.most_local_searches, [&] {
    const std::optional<std::size_t> first = peaks_.climb_from(next_start());
    if (!first) return false;
    const std::size_t end = improve(*first, random);
    tick_();
    return ends.insert(end).second && peaks_.share(end) > settings.major_share;
  });
  repeat(settings.climbs, settings.most_climbs, [&] {
    const std::size_t known = peaks_.all().size();
    const std::optional<std::size_t> reached = peaks_.climb_from(next_start());
    return reached && *reached >= known && peaks_.matters(*reached);
  });

  std::set<std::size_t> examined;
  const auto next_to_examine = [&]() -> std::optional<std::size_t> {
    const std::vector<std::size_t> ranked = peaks_.ranked();
    for (std::size_t i = 0; i < ranked.size() && static_cast<double>(i) < effort * settings.thorough_peaks;
         ++i) {
      if ((i == 0 || has_budget()) && examined.insert(ranked[i]).second) return ranked[i];
    }
    return std::nullopt;
  };
  while (const std::optional<std::size_t> peak = next_to_examine()) {
    if (!has_solver_) {
      peaks_.climb_from(landscape_->mirrored(peaks_.all()[*peak].fit.mean));
      peaks_.climb_likelihood_from(peaks_.all()[*peak].fit.mean);
    }
    for (std::size_t score = 0; score < landscape_->dimension() && peaks_.matters(*peak); ++score) {
      if (landscape_->coordinate(score).shape >= (has_solver_ ? Shape::Spiky : Shape::Rugged))
        scan_from(*peak, score, random);
    }
    tick_();
  }
}

}  // namespace jrjc::search
