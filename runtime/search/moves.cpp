#include "runtime/search/moves.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "support/categorical.h"

namespace jrjc::search {

namespace {

double half_squares(std::span<const double> scores) {
  return std::transform_reduce(scores.begin(), scores.end(), scores.begin(), 0.0) / 2;
}

}  // namespace

double log_likelihood_of(const Walker& walker) { return walker.height + half_squares(walker.scores); }

double Moves::log_weight(const Walker& walker, double log_proposal) const {
  // The limit keeps the target proper where the mixture's tails are lighter than the posterior's.
  constexpr double most_boosted = 6;
  const double tempered =
      target_.power * walker.height - (1 - target_.power) * half_squares(walker.scores) - log_proposal;
  return tempered + target_.boost * std::clamp(tempered - target_.log_total, 0.0, most_boosted);
}

double Moves::log_target(const Walker& walker) {
  const double log_proposal = target_.boost == 0 ? 0 : mixture_->log_density(walker.scores);
  return log_weight(walker, log_proposal) + log_proposal;
}

double Moves::leap(Walker& walker, std::size_t attempts, Random& random) {
  proposed_.scores.resize(walker.scores.size());
  double weight = log_weight(walker, mixture_->log_density(walker.scores));
  double acceptance = 0;
  for (std::size_t attempt = 0; attempt < attempts; ++attempt) {
    const double log_proposal = mixture_->draw(random, proposed_.scores);
    proposed_.height = landscape_->folded_height(proposed_.scores);
    if (!std::isfinite(proposed_.height)) continue;
    const double new_weight = log_weight(proposed_, log_proposal);
    const double probability = std::exp(std::min(new_weight - weight, 0.0));
    acceptance += probability / static_cast<double>(attempts);
    if (!(random.uniform() < probability)) continue;
    std::swap(walker, proposed_);
    weight = new_weight;
  }
  return acceptance;
}

// With the component as an auxiliary variable, the target is that Gaussian times the importance weight.
void Moves::slide(Walker& walker, Random& random) {
  constexpr int most_shrinkages = 40;
  proposed_.scores.resize(walker.scores.size());
  offset_.resize(walker.scores.size());
  const double level = log_weight(walker, mixture_->log_density(walker.scores)) - random.exponential();
  const std::size_t choice = pick(mixture_->shares(), random);
  const std::vector<double>& mean = mixture_->components()[choice / 2].mean;
  mixture_->draw_offset(choice, random, offset_);
  double angle = 2 * std::numbers::pi * random.uniform();
  double low = angle - 2 * std::numbers::pi;
  double high = angle;
  for (int shrinkage = 0; shrinkage < most_shrinkages; ++shrinkage) {
    const double cosine = std::cos(angle);
    const double sine = std::sin(angle);
    for (std::size_t i = 0; i < mean.size(); ++i)
      proposed_.scores[i] = mean[i] + (walker.scores[i] - mean[i]) * cosine + offset_[i] * sine;
    proposed_.height = landscape_->folded_height(proposed_.scores);
    if (std::isfinite(proposed_.height) &&
        log_weight(proposed_, mixture_->log_density(proposed_.scores)) >= level)
      return std::swap(walker, proposed_);
    (angle < 0 ? low : high) = angle;
    angle = std::lerp(low, high, random.uniform());
  }
}

}  // namespace jrjc::search
