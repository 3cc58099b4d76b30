#include "runtime/search/prior_margins.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>
#include <queue>

#include "runtime/diagnostics/normal.h"
#include "support/running_moments.h"

namespace jrjc::search {
namespace {

constexpr struct MarginSettings {
  /// Halvings about the highest node, which find a spike that shares its centre with the slab.
  int halvings = 40;
  /// Nodes that equalise the intervals' masses, and as many again for the tails.
  int nodes = 140;
  /// Of the Gibbs sampler, where the coordinates depend on one another. Each chain may keep to one mode.
  int chains = 4, sweeps_per_chain = 6;
  /// A prior that reaches so far within two standard deviations says nothing of where to look.
  double flat_reach = 1e6, flat_reach_if_constrained = 50;
  /// Conditionals whose medians vary by more than this share of their spread average to a lumpy curve. A
  /// normal then stands in, made wider since the sampler mixes slowly.
  double lumpy = 0.3, widening = 1.5;
  /// The quantile function of a spike and slab is this many times steeper in one place than in another.
  double slope_ratio_of_spike = 50;
} settings;

constexpr double infinity = std::numeric_limits<double>::infinity();

/// A density of one variable whose logarithm is linear between nodes.
class Table {
 public:
  /// `log_density` is finite at `start`.
  Table(const std::function<double(double)>& log_density, double start) {
    std::map<double, double> nodes;
    const auto add = [&](double value) {
      if (!nodes.contains(value)) nodes[value] = log_density(value);
    };
    add(start);
    add(0);
    for (double reach = 1e-2; reach < 1e9; reach *= 4) {
      for (const double value : {start - reach, start + reach}) add(value);
    }
    for (int i = 0; i < settings.halvings; ++i) {
      const auto top = std::ranges::max_element(nodes, {}, &std::pair<const double, double>::second);
      if (top == nodes.begin() || std::next(top) == nodes.end()) break;
      const double right = std::next(top)->first;
      add(std::midpoint(std::prev(top)->first, top->first));
      add(std::midpoint(top->first, right));
    }
    for (const double power : {1.0, 1.0 / 3}) refine(nodes, power, add);
    accumulate(nodes);
  }

  [[nodiscard]] double cdf(double value) const {
    if (value <= values_.front()) return 0;
    if (value >= values_.back()) return 1;
    const auto i = static_cast<std::size_t>(std::ranges::upper_bound(values_, value) - values_.begin()) - 1;
    const double t = (value - values_[i]) / (values_[i + 1] - values_[i]);
    const double rise = rises_[i];
    return std::lerp(masses_[i], masses_[i + 1],
                     std::abs(rise) < 1e-9 ? t : std::expm1(rise * t) / std::expm1(rise));
  }

  [[nodiscard]] double quantile(double share) const {
    const auto i = static_cast<std::size_t>(std::ranges::upper_bound(masses_, share) - masses_.begin()) - 1;
    const double part = (share - masses_[i]) / (masses_[i + 1] - masses_[i]);
    const double rise = rises_[i];
    return std::lerp(values_[i], values_[i + 1],
                     std::abs(rise) < 1e-9 ? part : std::log1p(part * std::expm1(rise)) / rise);
  }
  [[nodiscard]] double at_score(double score) const { return quantile(normal_cdf(score)); }

 private:
  /// Halves the intervals that may hold the most of the density's `power`.
  static void refine(std::map<double, double>& nodes, double power, const std::function<void(double)>& add) {
    std::priority_queue<std::pair<double, double>> intervals;
    const auto enter = [&](std::map<double, double>::iterator left) {
      const auto right = std::next(left);
      intervals.emplace(std::log(right->first - left->first) + power * std::max(left->second, right->second),
                        left->first);
    };
    for (auto left = nodes.begin(); std::next(left) != nodes.end(); ++left) enter(left);
    for (int i = 0; i < settings.nodes; ++i) {
      const auto left = nodes.find(intervals.top().second);
      intervals.pop();
      const std::size_t count = nodes.size();
      add(std::midpoint(left->first, std::next(left)->first));
      if (nodes.size() == count) return;
      enter(left);
      enter(std::next(left));
    }
  }

  void accumulate(const std::map<double, double>& nodes) {
    constexpr double deepest = -300;
    double top = -infinity;
    for (const auto& [value, level] : nodes) top = std::max(top, level);
    double last = 0;
    for (const auto& [value, level] : nodes) {
      const double height = std::max(level - top, deepest);
      if (!values_.empty()) {
        const double rise = rises_.emplace_back(height - last);
        const double mean = std::exp(last) * (std::abs(rise) < 1e-9 ? 1 : std::expm1(rise) / rise);
        masses_.push_back(masses_.back() + mean * (value - values_.back()));
      }
      values_.push_back(value);
      last = height;
    }
    const double total = masses_.back();
    for (double& mass : masses_) mass /= total;
  }

  std::vector<double> values_, masses_{0};
  /// Of the log density, over each interval.
  std::vector<double> rises_;
};

bool is_flat(const Table& table, const Coordinate& coordinate) {
  return std::max(-table.at_score(-2), table.at_score(2)) >
         (coordinate.is_constrained ? settings.flat_reach_if_constrained : settings.flat_reach);
}

bool has_spike(const Table& table) {
  std::vector<double> steps;
  for (double score = -1.5; score < 1.5; score += 0.125)
    steps.push_back(table.at_score(score + 0.125) - table.at_score(score));
  return std::ranges::max(steps) > settings.slope_ratio_of_spike * std::ranges::min(steps);
}

double quantile_of_average(std::span<const Table> tables, double share) {
  double low = infinity;
  double high = -infinity;
  for (const Table& table : tables) {
    low = std::min(low, table.quantile(share));
    high = std::max(high, table.quantile(share));
  }
  for (int halving = 0; halving < 40 && low < high; ++halving) {
    const double middle = std::midpoint(low, high);
    double sum = 0;
    for (const Table& table : tables) sum += table.cdf(middle);
    (sum < share * static_cast<double>(tables.size()) ? low : high) = middle;
  }
  return low;
}

Quantiles average(std::span<const Table> tables) {
  RunningMoments medians;
  double spread = 0;
  for (const Table& table : tables) {
    medians.add(table.at_score(0));
    spread += (table.at_score(1) - table.at_score(-1)) / 2 / static_cast<double>(tables.size());
  }
  std::vector<double> values;
  if (tables.size() == 1 || medians.sd() < settings.lumpy * spread) {
    for (std::size_t knot = 0; knot < Quantiles::knots; ++knot)
      values.push_back(quantile_of_average(tables, normal_cdf(Quantiles::score_of_knot(knot))));
  }
  if (!values.empty() && std::ranges::adjacent_find(values, std::greater_equal()) == values.end())
    return Quantiles(std::move(values));
  const double low = quantile_of_average(tables, normal_cdf(-1));
  const double high = quantile_of_average(tables, normal_cdf(1));
  return Quantiles(std::midpoint(low, high), settings.widening * std::max((high - low) / 2, 1e-12));
}

}  // namespace

PriorMargins margins_of(Density& prior, const Problem& problem, Random& random) {
  std::vector<double> point(problem.coordinates.size());
  PriorMargins margins{std::vector<std::optional<Quantiles>>(point.size())};
  std::vector<std::vector<Table>> tables(point.size());
  std::vector<bool> is_dependent(point.size());
  std::vector<bool> has_been_flat(point.size());
  for (int sweep = 0; sweep < settings.chains * settings.sweeps_per_chain; ++sweep) {
    const bool is_new_chain = sweep % settings.sweeps_per_chain == 0;
    if (is_new_chain) point = problem.start(random).point;
    for (std::size_t i = 0; i < point.size(); ++i) {
      if (has_been_flat[i]) continue;
      const double start = point[i];
      const auto log_density = [&](double value) {
        point[i] = value;
        return prior.log_density(point);
      };
      if (sweep < 2 || is_new_chain || is_dependent[i]) tables[i].emplace_back(log_density, start);
      const Table& table = tables[i].back();
      const Table& first = tables[i].front();
      const double tolerance = 0.01 * (table.at_score(1) - table.at_score(-1));
      for (const double score : {-1.0, 0.0, 1.0})
        is_dependent[i] =
            is_dependent[i] || std::abs(table.at_score(score) - first.at_score(score)) > tolerance;
      has_been_flat[i] = is_flat(table, problem.coordinates[i]);
      if (has_been_flat[i] || !std::isfinite(log_density(table.quantile(random.uniform())))) point[i] = start;
    }
  }
  for (std::size_t i = 0; i < point.size(); ++i) {
    if (has_been_flat[i]) continue;
    const std::span<const Table> all = tables[i];
    margins.quantiles[i] = average(is_dependent[i] ? all : all.last(1));
    margins.has_spike = margins.has_spike || has_spike(all.back());
  }
  return margins;
}

}  // namespace jrjc::search
