#include "runtime/search/half.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "runtime/search/angles.h"
#include "support/categorical.h"

namespace jrjc::search {
namespace {

constexpr struct HalfSettings {
  /// From the tempering, and as many from the peaks: this many, and some for each dimension.
  double walkers = 80, walkers_per_dimension = 4;
  std::size_t most_peaks = 200;
  /// In more, a population is too small to keep up with the temperature.
  std::size_t most_tempered_dimensions = 64;
  /// The steps of each walker before the first fit. They double after a fit that gains less than this share,
  /// while the points are within the limit, which is so many for each squared dimension between two bounds.
  std::size_t steps = 16;
  double slow_gain = 0.15;
  double points_per_square = 40, least_limit = 8000, most_limit = 24'000;
  /// The first fits only bring the modes into proportion.
  int fewest_fits = 5, most_fits = 12;
  /// Fitting ends at the first acceptance, or at the second once it gains slowly.
  double good_acceptance = 0.6, fair_acceptance = 0.35;
  /// The walkers that are fitted lean towards what the mixture underrates, which gives it long enough tails.
  double boost = 0.5;
  /// What a point is worth that only an elliptical step has changed.
  double efficiency_of_slide = 0.2;
} settings;

}  // namespace

Half::Half(Landscape& landscape, bool has_solver, std::vector<std::vector<double>> starts, Random random,
           std::function<void()> tick)
    : landscape_(&landscape),
      has_solver_(has_solver),
      starts_(std::move(starts)),
      random_(random),
      tick_(std::move(tick)),
      explorer_(landscape, has_solver, tick_) {}

const Peak* Half::best_peak() const {
  const std::vector<std::size_t> ranked = explorer_.peaks().ranked();
  return ranked.empty() ? nullptr : &explorer_.peaks().all()[ranked.front()];
}

void Half::explore(double effort) {
  const std::size_t size = landscape_->dimension();
  const double count =
      effort * (settings.walkers + settings.walkers_per_dimension * static_cast<double>(size));
  Tempered tempered = has_solver_ || size > settings.most_tempered_dimensions
                          ? Tempered{.mixture = AdaptiveMixture(size)}
                          : temper(*landscape_, static_cast<std::size_t>(count), random_);
  tick_();
  std::size_t turn = 0;
  const auto next_start = [&] {
    if (turn < starts_.size()) return starts_[turn++];
    // In turn from the posterior, from the way to it, from anywhere, and from the prior.
    const std::size_t source = turn++ % 4;
    const std::vector<Walker>& pool = source == 0 ? tempered.walkers : tempered.passed;
    if (source < 2 && !pool.empty()) return pool[random_.index(pool.size())].scores;
    return source == 2 ? landscape_->random_start(random_) : landscape_->prior_start(random_);
  };
  explorer_.explore(next_start, effort, random_);
  if (!mixture_) mixture_ = std::move(tempered.mixture);
  // Those of an earlier call make room.
  walkers_.resize(walkers_.size() / 2);
  walkers_.insert(walkers_.end(), tempered.walkers.begin(), tempered.walkers.end());
  seed_from_peaks(static_cast<std::size_t>(count));
}

/// By the roots of the masses, which are rough.
void Half::seed_from_peaks(std::size_t count) {
  const Peaks& peaks = explorer_.peaks();
  std::vector<std::size_t> ranked = peaks.ranked();
  ranked.resize(std::min(ranked.size(), settings.most_peaks));
  std::vector<double> weights;
  for (const std::size_t peak : ranked) weights.push_back(peaks.all()[peak].log_mass / 2);
  if (!weights.empty()) normalise_logs(weights);
  for (std::size_t i = 0; i < ranked.size(); ++i) {
    if (!given_.insert(ranked[i]).second) continue;
    Gaussian component = peaks.all()[ranked[i]].fit;
    component.weight = weights[i] / 2;
    mixture_->add(std::move(component), peaks.all()[ranked[i]].log_mass);
  }
  for (std::size_t i = 0; i < count; ++i) {
    Walker walker{ranked.empty()
                      ? starts_.front()
                      : draw_near(*landscape_, peaks.all()[ranked[pick(weights, random_)]], random_)};
    walker.height = landscape_->folded_height(walker.scores);
    if (std::isfinite(walker.height)) walkers_.push_back(std::move(walker));
  }
  for (std::size_t i = 1; i < walkers_.size(); ++i) std::swap(walkers_[i], walkers_[random_.index(i + 1)]);
}

void Half::walk(std::size_t steps, double boost) {
  Mixture mixture = mixture_->mixture();
  Moves moves(*landscape_, mixture, {.boost = boost, .log_total = log_total_});
  AngleMoves angles(*landscape_, walkers_);
  trails_ = {.walkers = walkers_.size()};
  acceptance_ = 0;
  for (std::size_t step = 0; step < steps; ++step) {
    for (Walker& walker : walkers_) {
      acceptance_ += moves.leap(walker, 1, random_) / static_cast<double>(steps * walkers_.size());
      angles.turn(walker, moves, random_);
      moves.slide(walker, random_);
      trails_.points.push_back(walker.scores);
    }
  }
  trails_.efficiency = std::min(acceptance_ + settings.efficiency_of_slide, 1.0);
  std::vector<double> log_weights;
  for (const Walker& walker : walkers_)
    log_weights.push_back(walker.height - mixture.log_density(walker.scores));
  std::ranges::sort(log_weights);
  log_total_ = log_weights[log_weights.size() / 2];
}

void Half::fit(double effort) {
  if (walkers_.empty()) return;
  const double limit =
      std::sqrt(effort) * std::clamp(settings.points_per_square * std::pow(landscape_->dimension(), 2),
                                     settings.least_limit, settings.most_limit);
  std::size_t steps = settings.steps;
  // Walkers that began where there is no mass leave before anything is fitted to them.
  walk(steps / 4, 0);
  for (int fits = 1, stalls = 0; fits <= settings.most_fits; ++fits) {
    const double before = acceptance_;
    walk(steps, settings.boost);
    mixture_->adapt(trails_, log_total_, random_);
    tick_();
    const bool is_slow = acceptance_ < (1 + settings.slow_gain) * before;
    const bool can_grow = 2 * static_cast<double>(trails_.points.size()) <= limit;
    stalls = can_grow || acceptance_ > (1 + settings.slow_gain / 3) * before ? 0 : stalls + 1;
    if (fits >= settings.fewest_fits &&
        (stalls >= 2 || acceptance_ > (is_slow ? settings.fair_acceptance : settings.good_acceptance)))
      break;
    if (is_slow && can_grow && fits > 1) steps *= 2;
  }
  walk(settings.steps / 2, 0);
}

}  // namespace jrjc::search
