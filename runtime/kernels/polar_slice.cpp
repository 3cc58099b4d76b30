#include "runtime/kernels/polar_slice.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <span>
#include <vector>

#include "runtime/kernels/metropolis.h"

namespace jrjc {
namespace {

constexpr struct PolarSettings {
  /// Of the logarithm of the length, in an attempt. It suits a Cauchy tail.
  double radial_sd = 1;
  /// Each is followed by a radial update. A sweep has one for each coordinate, up to this many.
  std::size_t most_circles = 12;
  /// A slice that is thinner than rounding error leaves the point where it is.
  int most_shrinkages = 60;
} settings;

double dot(std::span<const double> left, std::span<const double> right) {
  return std::inner_product(left.begin(), left.end(), right.begin(), 0.0);
}

class Sweep {
 public:
  Sweep(Density& density, State& state, std::size_t count, Random& random)
      : density_(density), state_(state), random_(random), trial_(state.point), tangent_(count) {}

  void turn() {
    const std::span<const double> point(state_.point.data(), tangent_.size());
    const double square = dot(point, point);
    if (point.size() < 2 || !(square > 0)) return;
    for (double& value : tangent_) value = random_.normal();
    const double along = dot(tangent_, point) / square;
    for (std::size_t i = 0; i < point.size(); ++i) tangent_[i] -= along * point[i];
    const double stretch = std::sqrt(square / dot(tangent_, tangent_));

    const double level = state_.log_density - random_.exponential();
    double angle = 2 * std::numbers::pi * random_.uniform();
    double low = angle - 2 * std::numbers::pi;
    double high = angle;
    for (int count = 0; count < settings.most_shrinkages; ++count) {
      const double log_density = log_density_at(std::cos(angle), stretch * std::sin(angle));
      if (log_density > level) return state_.move_to(trial_, log_density);
      (angle < 0 ? low : high) = angle;
      angle = std::lerp(low, high, random_.uniform());
    }
  }

  void rescale() {
    const double log_factor = settings.radial_sd * random_.normal();
    const double log_density = log_density_at(std::exp(log_factor), 0);
    const double log_jacobian = log_factor * static_cast<double>(tangent_.size());
    if (random_.uniform() < acceptance_probability(log_density - state_.log_density + log_jacobian))
      state_.move_to(trial_, log_density);
  }

  [[nodiscard]] std::int64_t evaluations() const { return evaluations_; }

 private:
  double log_density_at(double of_point, double of_tangent) {
    for (std::size_t i = 0; i < tangent_.size(); ++i)
      trial_[i] = of_point * state_.point[i] + of_tangent * tangent_[i];
    ++evaluations_;
    const double log_density = density_.log_density(trial_);
    return std::isfinite(log_density) ? log_density : minus_infinity;
  }

  Density& density_;
  State& state_;
  Random& random_;
  std::vector<double> trial_, tangent_;
  std::int64_t evaluations_ = 0;
};

}  // namespace

std::int64_t polar_sweep(Density& density, State& state, std::size_t count, Random& random) {
  Sweep sweep(density, state, count, random);
  for (std::size_t circle = 0; circle < std::min(count, settings.most_circles); ++circle) {
    sweep.turn();
    sweep.rescale();
  }
  return sweep.evaluations();
}

}  // namespace jrjc
