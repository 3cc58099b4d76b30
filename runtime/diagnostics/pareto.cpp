#include "runtime/diagnostics/pareto.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <vector>

#include "support/categorical.h"

namespace jrjc {
namespace {

constexpr std::size_t shortest_tail = 5;

/// The mean of `log(1 - theta x)`, with one logarithm for several factors.
double mean_log(std::span<const double> values, double theta) {
  double sum = 0;
  double product = 1;
  for (const double value : values) {
    product *= 1 - theta * value;
    if (product > 1e-30 && product < 1e30) continue;
    sum += std::log(product);
    product = 1;
  }
  return (sum + std::log(product)) / static_cast<double>(values.size());
}

}  // namespace

double Pareto::quantile(double probability) const {
  const double exponential = -std::log1p(-probability);
  return scale * (shape == 0 ? exponential : std::expm1(shape * exponential) / shape);
}

std::optional<Pareto> fit_pareto(std::span<const double> excesses) {
  if (excesses.size() < shortest_tail || !(excesses.back() - excesses.front() > 1e-12)) return std::nullopt;
  const auto count = static_cast<double>(excesses.size());
  const std::size_t points = 30 + static_cast<std::size_t>(std::sqrt(count));
  // A chain that stays where it is gives ties, which may reach past the first quartile.
  const double quartile = std::max(excesses[static_cast<std::size_t>(std::lround(count / 4)) - 1],
                                   *std::ranges::upper_bound(excesses, 0.0));
  std::vector<double> thetas;
  std::vector<double> weights;
  for (std::size_t j = 0; j < points; ++j) {
    const double theta =
        1 / excesses.back() +
        (1 - std::sqrt(static_cast<double>(points) / (static_cast<double>(j) + 0.5))) / (3 * quartile);
    const double shape = mean_log(excesses, theta);
    if (shape == 0) continue;
    thetas.push_back(theta);
    weights.push_back(count * (std::log(-theta / shape) - shape - 1));
  }
  normalise_logs(weights);
  double theta = 0;
  for (std::size_t j = 0; j < thetas.size(); ++j) theta += weights[j] * thetas[j];
  const double shape = mean_log(excesses, theta);
  return Pareto{(count * shape + 5) / (count + 10), -shape / theta};
}

std::size_t pareto_tail_length(std::size_t draws) {
  const auto count = static_cast<double>(draws);
  return static_cast<std::size_t>(std::ceil(std::min(0.2 * count, 3 * std::sqrt(count))));
}

double pareto_k(std::span<const double> log_weights) {
  std::vector<double> largest(std::min(pareto_tail_length(log_weights.size()) + 1, log_weights.size()));
  std::ranges::partial_sort_copy(log_weights, largest, std::greater());
  std::vector<double> excesses;
  for (std::size_t i = largest.size(); i-- > 1;)
    excesses.push_back(std::exp(largest[i - 1] - largest.front()) -
                       std::exp(largest.back() - largest.front()));
  const std::optional<Pareto> fit = fit_pareto(excesses);
  return fit ? fit->shape : std::numeric_limits<double>::quiet_NaN();
}

double pareto_k_threshold(std::size_t draws) {
  return std::min(1 - 1 / std::log10(static_cast<double>(draws)), 0.7);
}

}  // namespace jrjc
