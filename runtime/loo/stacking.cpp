// Newton's method on the simplex. The score is concave, and each step maximises its quadratic expansion.

#include "runtime/loo/stacking.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace jrjc::loo {
namespace {

constexpr struct StackingSettings {
  int most_steps = 100, most_halvings = 40, most_sweeps = 1000;
  /// A gain in the log score, or a change of a weight, below which there is nothing left to find.
  double least_gain = 1e-10, least_change = 1e-12;
} settings;

class Mixture {
 public:
  explicit Mixture(std::span<const std::vector<double>> log_densities) : models_(log_densities.size()) {
    for (std::size_t i = 0; i < log_densities.front().size(); ++i) {
      double top = -HUGE_VAL;
      for (const std::vector<double>& model : log_densities) top = std::max(top, model[i]);
      for (const std::vector<double>& model : log_densities) densities_.push_back(std::exp(model[i] - top));
    }
  }

  [[nodiscard]] double score(std::span<const double> weights) const {
    double sum = 0;
    for (std::size_t row = 0; row < densities_.size(); row += models_) sum += std::log(mixed(row, weights));
    return sum;
  }

  /// Moves weight within one pair after another, which keeps the sum and the bounds.
  [[nodiscard]] std::vector<double> newton_point(std::vector<double> weights) const {
    std::vector<double> slopes(models_);
    std::vector<double> curvatures(models_ * models_);
    std::vector<double> ratios(models_);
    for (std::size_t row = 0; row < densities_.size(); row += models_) {
      const double mixture = mixed(row, weights);
      // Taking 1 from each changes nothing within the simplex, and keeps the digits in which alike models
      // differ.
      for (std::size_t a = 0; a < models_; ++a) slopes[a] += ratios[a] = densities_[row + a] / mixture - 1;
      for (std::size_t a = 0; a < models_; ++a) {
        for (std::size_t b = 0; b < models_; ++b) curvatures[a * models_ + b] += ratios[a] * ratios[b];
      }
    }
    const auto curvature = [&](std::size_t a, std::size_t b) { return curvatures[a * models_ + b]; };
    for (int sweep = 0; sweep < settings.most_sweeps; ++sweep) {
      double largest = 0;
      for (std::size_t a = 0; a < models_; ++a) {
        for (std::size_t b = 0; b < a; ++b) {
          const double along = curvature(a, a) - 2 * curvature(a, b) + curvature(b, b);
          const double move =
              along > 0 ? std::clamp((slopes[a] - slopes[b]) / along, -weights[a], weights[b]) : 0;
          if (move == 0) continue;
          weights[a] += move;
          weights[b] -= move;
          for (std::size_t c = 0; c < models_; ++c) slopes[c] -= move * (curvature(c, a) - curvature(c, b));
          largest = std::max(largest, std::abs(move));
        }
      }
      if (largest < settings.least_change) break;
    }
    return weights;
  }

 private:
  [[nodiscard]] double mixed(std::size_t row, std::span<const double> weights) const {
    return std::inner_product(weights.begin(), weights.end(), &densities_[row], 0.0);
  }

  std::size_t models_;
  /// A row for each observation, scaled so that its largest is 1.
  std::vector<double> densities_;
};

}  // namespace

std::vector<double> stacking_weights(std::span<const std::vector<double>> log_densities) {
  const Mixture mixture(log_densities);
  std::vector<double> weights(log_densities.size(), 1 / static_cast<double>(log_densities.size()));
  double score = mixture.score(weights);
  for (int step = 0; step < settings.most_steps; ++step) {
    std::vector<double> trial = mixture.newton_point(weights);
    double found = mixture.score(trial);
    for (int halving = 0; halving < settings.most_halvings && !(found >= score); ++halving) {
      std::ranges::transform(trial, weights, trial.begin(), [](double a, double b) { return (a + b) / 2; });
      found = mixture.score(trial);
    }
    if (!(found > score + settings.least_gain)) break;
    weights = std::move(trial);
    score = found;
  }
  return weights;
}

}  // namespace jrjc::loo
