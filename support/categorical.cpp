#include "support/categorical.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace jrjc {

double log_sum_exp(std::span<const double> terms) {
  double largest = -std::numeric_limits<double>::infinity();
  for (const double term : terms) largest = std::max(largest, term);
  if (!std::isfinite(largest)) return largest;
  double sum = 0;
  for (const double term : terms) sum += std::exp(term - largest);
  return largest + std::log(sum);
}

void normalise_logs(std::span<double> weights) {
  const double log_total = log_sum_exp(weights);
  for (double& weight : weights) weight = std::exp(weight - log_total);
}

std::size_t pick(std::span<const double> weights, Random& random) {
  double remaining = random.uniform() * std::accumulate(weights.begin(), weights.end(), 0.0);
  for (std::size_t i = 0; i + 1 < weights.size(); ++i) {
    remaining -= weights[i];
    if (remaining < 0) return i;
  }
  return weights.size() - 1;
}

Categorical::Categorical(std::span<const double> weights) : cumulative_(weights.size()) {
  std::partial_sum(weights.begin(), weights.end(), cumulative_.begin());
  for (const double weight : weights) log_probabilities_.push_back(std::log(weight / cumulative_.back()));
}

std::size_t Categorical::draw(Random& random) const {
  if (cumulative_.size() == 1) return 0;
  const double level = random.uniform() * cumulative_.back();
  // Counting has no branch to mispredict.
  if (cumulative_.size() <= 16) {
    return static_cast<std::size_t>(
        std::count_if(cumulative_.begin(), cumulative_.end() - 1, [&](double sum) { return sum <= level; }));
  }
  const auto found = std::upper_bound(cumulative_.begin(), cumulative_.end() - 1, level);
  return static_cast<std::size_t>(found - cumulative_.begin());
}

}  // namespace jrjc
