#include "runtime/search/search.h"

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <cmath>
#include <deque>

#include "runtime/kernels/derived_density.h"
#include "runtime/search/half.h"
#include "runtime/search/set_up.h"
#include "runtime/search/sole_peak.h"
#include "support/threads.h"

namespace jrjc::search {
namespace {

constexpr struct SearchSettings {
  /// From random starts, where the program is smooth or calls a solver.
  int climbs_if_smooth = 4, climbs_with_solver = 12;
  /// In the model's own coordinates, whose units may be anything.
  double least_curvature = 1e-10;
  /// In more dimensions, tempering and fitting a mixture take a hundred times as long as climbs and scans, so
  /// those first look whether there is any second mode.
  std::size_t largest_tempered_at_once = 32;
  /// Each round takes twice the effort of the last.
  int rounds = 3;
  /// A half has missed a point where its mixture is so far below the other's that it would hardly ever draw
  /// it.
  double log_ratio_of_miss = 7;
  /// The halves agree if neither has missed more of the other's posterior. What both missed is then likely to
  /// be less, and moves a log evidence by less than its error.
  double tolerated_miss = 0.03;
  /// Below this, one mode is left to a kernel that follows the gradient.
  double useful_acceptance = 0.25;
  /// Another round would not help a mixture that is accepted less often than this, nor halves that have each
  /// found so many peaks and yet missed this share of the other's.
  double hopeless_acceptance = 0.08;
  std::size_t countless_peaks = 50;
  double hopeless_miss = 0.5;
  std::size_t starts = 128;
  /// Two log densities are the same if they differ by this share, or are both below the second number.
  double rounding = 1e-7, lowest_compared = -1e9;
  /// About how many pieces of work a search has.
  double usual_ticks = 30;
} settings;

/// No chain has this number.
constexpr std::uint64_t stream = ~std::uint64_t{1};

/// A search goes where no chain would, so it takes a fault of the program there for a rejection. If the point
/// has mass, the chains meet the fault.
class Forgiving final : public DerivedDensity {
 public:
  explicit Forgiving(std::unique_ptr<Density> density) : density_(std::move(density)) {}

  [[nodiscard]] std::size_t dimension() const override { return density_->dimension(); }
  double log_density(std::span<const double> point) override {
    return forgiven([&] { return density_->log_density(point); });
  }
  double log_density_gradient(std::span<const double> point, std::span<double> gradient) override {
    return forgiven([&] { return density_->log_density_gradient(point, gradient); });
  }
  [[nodiscard]] bool may_have_steps(std::size_t coordinate) const override {
    return density_->may_have_steps(coordinate);
  }

 private:
  static double forgiven(const auto& evaluate) {
    try {
      return evaluate();
    } catch (const InputError&) {
      return -std::numeric_limits<double>::infinity();
    }
  }

  std::unique_ptr<Density> density_;
};

std::unique_ptr<Density> forgiving(std::unique_ptr<Density> density) {
  return density ? std::make_unique<Forgiving>(std::move(density)) : nullptr;
}

/// What one thread evaluates.
struct Densities {
  explicit Densities(const Problem& problem)
      : joint(problem.make_density()), prior(forgiving(problem.make_prior())) {}

  Forgiving joint;
  std::unique_ptr<Density> prior;
};

std::vector<std::vector<double>> starts_near(const Chart& chart, Landscape& landscape, const Peak& peak,
                                             Random& random) {
  constexpr std::size_t count = 16;
  std::vector<std::vector<double>> starts(count, std::vector<double>(chart.quantiles.size()));
  for (std::vector<double>& start : starts) chart.to_point(draw_near(landscape, peak, random), start);
  return starts;
}

Shape worst_shape(const Problem& problem) {
  return std::ranges::max(problem.coordinates, {}, &Coordinate::shape).shape;
}

/// A few climbs, which settle a smooth posterior unless they find two modes that matter.
std::optional<Result> screen(const Problem& problem, Densities& densities, Random& random) {
  const Chart chart = Chart::identity(problem.coordinates.size());
  Landscape landscape(problem, chart, densities.joint, densities.prior.get());
  Peaks peaks(landscape, settings.least_curvature);
  for (int i = 0; i < (problem.has_solver ? settings.climbs_with_solver : settings.climbs_if_smooth); ++i)
    peaks.climb_from(problem.start(random).point);
  if (!problem.has_solver && !peaks.all().empty()) peaks.climb_likelihood_from(peaks.all().front().fit.mean);

  // Any other climb has run into a funnel or an edge, which says nothing of the mass.
  std::vector<std::size_t> stationary;
  for (std::size_t i = 0; i < peaks.all().size(); ++i) {
    if (peaks.all()[i].is_stationary) stationary.push_back(i);
  }
  std::ranges::stable_sort(stationary, std::greater(), [&](std::size_t i) { return peaks.share(i); });
  bool has_trap = false;
  for (const std::size_t i : stationary) {
    if (i == stationary.front() ||
        !are_apart(landscape, peaks.all()[stationary.front()].fit.mean, peaks.all()[i].fit.mean))
      continue;
    if (peaks.matters(i)) return std::nullopt;
    has_trap = true;
  }
  if (!has_trap) return Result();
  return Result{.starts = starts_near(chart, landscape, peaks.all()[stationary.front()], random)};
}

/// Whether the density has the symmetry that was assumed, at the result's draws and at as many from the
/// prior.
bool symmetry_holds(const Problem& problem, const Result& result, Density& density, Random& random) {
  std::vector<double> scores(result.chart.order.size());
  const auto holds_at = [&](std::vector<double> point) {
    const double before = std::max(density.log_density(point), settings.lowest_compared);
    result.chart.domain.unfold(problem.symmetry, random, point);
    const double after = std::max(density.log_density(point), settings.lowest_compared);
    return !(std::abs(after - before) > settings.rounding * (1 + std::abs(before)));
  };
  return std::ranges::all_of(result.starts, [&](std::vector<double> point) {
    if (!holds_at(point)) return false;
    for (double& score : scores) score = random.normal();
    result.chart.to_point(scores, point);
    return holds_at(point);
  });
}

class Search {
 public:
  Search(const Problem& problem, std::deque<Densities>& densities, Random& random,
         const std::function<void(double)>& progress)
      : problem_(problem),
        random_(random),
        set_up_(set_up(problem, densities[0].joint, densities[0].prior.get(),
                       forgiving(problem.make_averaged()).get(), random)) {
    const auto tick = [this, &progress] { progress(1 - std::exp(-2 * ++ticks_ / settings.usual_ticks)); };
    for (Densities& own : densities) {
      Landscape& landscape = landscapes_.emplace_back(problem, set_up_.chart, own.joint, own.prior.get());
      landscape.necks = set_up_.necks;
      halves_.emplace_back(landscape, problem.has_solver, set_up_.starts,
                           Random(problem.seed, stream, 1 + halves_.size()), tick);
    }
  }

  Result run() {
    double effort = problem_.effort;
    if (std::optional<Result> settled = start_if_unimodal(effort)) return std::move(*settled);
    in_both([&](Half& half) { half.explore(effort); });
    const bool has_one_mode = !set_up_.has_spike && set_up_.chart.domain.is_whole() && has_one_peak();
    if (has_one_mode && !problem_.weighs) return starts_alone();
    in_both([&](Half& half) { half.fit(effort); });
    if (halves_[0].walkers().empty() || halves_[1].walkers().empty()) return {.doubt = "it found no mass"};
    if (has_one_mode && acceptance() < settings.useful_acceptance) return starts_alone();
    std::string doubt = find_doubt();
    for (int round = 1; round < settings.rounds && !doubt.empty() && !is_hopeless(); ++round) {
      effort *= 2;
      in_both([&](Half& half) {
        half.explore(effort);
        half.fit(effort);
      });
      doubt = find_doubt();
    }
    return pooled(std::move(doubt));
  }

 private:
  void in_both(const std::function<void(Half&)>& work) {
    in_parallel(halves_.size(), problem_.threads, [&](std::size_t i) { work(halves_[i]); });
  }

  /// A start, if the posterior has many dimensions and both halves find the same one mode in it.
  std::optional<Result> start_if_unimodal(double effort) {
    if (problem_.coordinates.size() <= settings.largest_tempered_at_once || problem_.has_solver ||
        set_up_.has_spike || !set_up_.chart.domain.is_whole() || worst_shape(problem_) != Shape::Rugged)
      return std::nullopt;
    std::vector<std::optional<Peak>> peaks(halves_.size());
    in_parallel(peaks.size(), problem_.threads, [&](std::size_t i) {
      Random random(problem_.seed, stream, 1 + halves_.size() + i);
      peaks[i] = find_sole_peak(landscapes_[i], set_up_.starts, effort, random);
    });
    const std::optional<Peak>& first = peaks.front();
    const std::optional<Peak>& second = peaks.back();
    if (!first || !second || are_apart(landscapes_[0], first->fit.mean, second->fit.mean, Path::Coordinates))
      return std::nullopt;
    return Result{.starts = starts_near(set_up_.chart, landscapes_[0], *first, random_)};
  }

  [[nodiscard]] double acceptance() const { return (halves_[0].acceptance() + halves_[1].acceptance()) / 2; }

  bool has_one_peak() {
    const Peak* best = halves_[0].best_peak();
    return std::ranges::all_of(halves_, [&](const Half& half) {
      const Peaks& peaks = half.explorer().peaks();
      return half.explorer().is_resolved() && std::ranges::none_of(peaks.ranked(), [&](std::size_t i) {
               return best == nullptr || are_apart(landscapes_[0], best->fit.mean, peaks.all()[i].fit.mean);
             });
    });
  }

  Result starts_alone() {
    const Peak* best = halves_[0].best_peak();
    if (best == nullptr) return {};
    return {.starts = starts_near(set_up_.chart, landscapes_[0], *best, random_)};
  }

  /// The share of the posterior, as `finder` sees it, that `other` has missed.
  static double missed_share(const Half& finder, const Half& other) {
    constexpr std::size_t most_points = 4000;
    Mixture own = finder.mixture();
    Mixture rival = other.mixture();
    const std::span<const std::vector<double>> all = finder.trails().points;
    const auto points = all.last(std::min(all.size(), most_points));
    return static_cast<double>(std::ranges::count_if(
               points,
               [&](const std::vector<double>& point) {
                 return own.log_density(point) - rival.log_density(point) > settings.log_ratio_of_miss;
               })) /
           static_cast<double>(points.size());
  }

  [[nodiscard]] bool is_hopeless() const {
    const auto has_countless_modes = [](const Half& finder, const Half& other) {
      return finder.explorer().peaks().ranked().size() > settings.countless_peaks &&
             missed_share(finder, other) > settings.hopeless_miss;
    };
    return acceptance() < settings.hopeless_acceptance ||
           (has_countless_modes(halves_[0], halves_[1]) && has_countless_modes(halves_[1], halves_[0]));
  }

  [[nodiscard]] std::string find_doubt() const {
    const double missed =
        std::max(missed_share(halves_[0], halves_[1]), missed_share(halves_[1], halves_[0]));
    if (missed > settings.tolerated_miss) {
      return fmt::format("one of its two independent halves missed {:.0f}% of the mass that the other found",
                         100 * missed);
    }
    if (!halves_[0].explorer().is_resolved() || !halves_[1].explorer().is_resolved())
      return "the density oscillates along a parameter faster than it could follow across that one's prior";
    return {};
  }

  Result pooled(std::string doubt) {
    std::vector<Gaussian> components = halves_[0].mixture().components();
    const Mixture second = halves_[1].mixture();
    components.insert(components.end(), second.components().begin(), second.components().end());
    Result result{set_up_.chart, mixture_of(std::move(components)), acceptance(), {}, std::move(doubt)};
    for (std::size_t i = 0; i < settings.starts; ++i) {
      const std::vector<Walker>& walkers = halves_[i % 2].walkers();
      std::vector<double>& start = result.starts.emplace_back(problem_.coordinates.size());
      result.chart.to_point(walkers[i / 2 % walkers.size()].scores, start);
      result.chart.domain.unfold(problem_.symmetry, random_, start);
    }
    return result;
  }

  const Problem& problem_;
  Random& random_;
  SetUp set_up_;
  std::atomic<int> ticks_ = 0;
  std::deque<Landscape> landscapes_;
  std::deque<Half> halves_;
};

}  // namespace

void Result::transfer(Archive& archive) {
  archive(chart, mixture, acceptance, starts, doubt);
  archive.require(mixture.dimension() == chart.order.size() && has_mixture() != chart.order.empty() &&
                  (!has_mixture() || (!starts.empty() && acceptance >= 0)));
}

Result run(const Problem& problem, const std::function<void(double)>& progress) {
  Random random(problem.seed, stream);
  std::deque<Densities> densities;
  densities.emplace_back(problem);
  if (worst_shape(problem) < (problem.has_solver ? Shape::Spiky : Shape::Rugged)) {
    if (std::optional<Result> settled = screen(problem, densities[0], random)) return std::move(*settled);
  }
  densities.emplace_back(problem);
  Result result = Search(problem, densities, random, progress).run();
  if (result.chart.domain.is_whole() || symmetry_holds(problem, result, densities[0].joint, random))
    return result;
  Problem asymmetric = problem;
  asymmetric.symmetry = {};
  return Search(asymmetric, densities, random, progress).run();
}

}  // namespace jrjc::search
