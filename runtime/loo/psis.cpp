#include "runtime/loo/psis.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <span>

#include "support/categorical.h"

namespace jrjc::loo {
void Psis::ExponentialSum::add(double exponent) {
  // The unit changes seldom, and no square can overflow.
  if (exponent > shift + 100) {
    const double factor = std::exp(shift - exponent);
    sum *= factor;
    squares *= factor * factor;
    shift = exponent;
  }
  const double term = std::exp(exponent - shift);
  sum += term;
  squares += term * term;
}

Psis::Psis(std::size_t draws) : draws_(draws), capacity_(pareto_tail_length(draws) + 1) {
  largest_.reserve(capacity_);
}

void Psis::add(double log_likelihood) {
  likelihoods_.add(log_likelihood);
  const double log_ratio = -log_likelihood;
  if (largest_.size() == capacity_) {
    other_ratios_.add(std::min(log_ratio, largest_.front()));
    if (log_ratio <= largest_.front()) return;
    std::ranges::pop_heap(largest_, std::greater());
    largest_.pop_back();
  }
  largest_.push_back(log_ratio);
  std::ranges::push_heap(largest_, std::greater());
}

LeftOut Psis::finish() && {
  std::ranges::sort(largest_);
  // Weights are in units of the largest ratio.
  const double top = largest_.back();
  const double cutoff = std::exp(largest_.front() - top);
  const std::span<const double> tail = std::span(largest_).subspan(1);
  std::vector<double> excesses;
  for (const double log_ratio : tail) excesses.push_back(std::exp(log_ratio - top) - cutoff);

  const auto draws = static_cast<double>(draws_);
  LeftOut result{.lpd = likelihoods_.shift + std::log(likelihoods_.sum / draws)};
  if (const std::optional<Pareto> found = fit_pareto(excesses)) {
    const Pareto& fit = *found;
    result.pareto_k = std::isfinite(fit.shape) ? fit.shape : HUGE_VAL;
    for (std::size_t i = 0; std::isfinite(fit.shape) && i < tail.size(); ++i)
      excesses[i] = std::min(fit.quantile((static_cast<double>(i) + 0.5) / static_cast<double>(tail.size())),
                             1 - cutoff);
  }
  const double unit = std::exp(other_ratios_.shift - top);
  double weights = other_ratios_.sum * unit + cutoff;
  double squares = other_ratios_.squares * unit * unit + cutoff * cutoff;
  // A weight that was not smoothed is the reciprocal of its likelihood.
  std::vector<double> log_products{std::log(draws - static_cast<double>(tail.size())) - top};
  for (std::size_t i = 0; i < tail.size(); ++i) {
    const double weight = cutoff + excesses[i];
    weights += weight;
    squares += weight * weight;
    log_products.push_back(std::log(weight) - tail[i]);
  }
  result.elpd = log_sum_exp(log_products) - std::log(weights);
  result.variance = std::max(0.0, squares / (weights * weights) - 1 / draws);
  return result;
}

}  // namespace jrjc::loo
