#include "runtime/approx/noncentring.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "runtime/kernels/metropolis.h"

namespace jrjc {
namespace {

/// A link's normal at a plain point. Slopes are by log r.
struct Normal {
  Normal(const Noncentring::Link& link, std::span<const double> point) {
    const double r = std::exp(link.rate * (point[link.scale] - link.origin));
    powers = {1, r, r * r};
    std::array<double, 3> sums = link.offsets;
    for (const Noncentring::Slope& term : link.slopes)
      sums.at(term.power) += term.coefficient * (point[term.parent] - term.centre);
    variance = 1 / (link.fixed + link.varying * powers[2]);
    sd = std::sqrt(variance);
    log_sd_slope = -link.varying * powers[2] * variance;
    const double shift = (sums[0] + sums[1] * r + sums[2] * powers[2]) * variance;
    mean = link.centre + shift;
    mean_slope = (sums[1] * r + 2 * sums[2] * powers[2]) * variance + 2 * shift * log_sd_slope;
  }

  std::array<double, 3> powers{};
  double variance, sd, log_sd_slope, mean, mean_slope;
};

double rejecting_nan(double log_density) { return std::isnan(log_density) ? minus_infinity : log_density; }

}  // namespace

bool Noncentring::fits(std::size_t dimension) const {
  const auto is_valid = [&](const Slope& term) { return term.parent < dimension && term.power < 3; };
  return std::ranges::all_of(links_, [&](const Link& link) {
    return link.coordinate < dimension && link.scale < dimension &&
           std::ranges::all_of(link.slopes, is_valid);
  });
}

double Noncentring::apply(std::span<double> point) const {
  double gain = 0;
  for (const Link& link : std::views::reverse(links_)) {
    const Normal normal(link, point);
    point[link.coordinate] = (point[link.coordinate] - normal.mean) / normal.sd;
    gain += std::log(normal.sd);
  }
  return gain;
}

double Noncentring::undo(std::span<double> point) const {
  double gain = 0;
  for (const Link& link : links_) {
    const Normal normal(link, point);
    point[link.coordinate] = normal.mean + normal.sd * point[link.coordinate];
    gain += std::log(normal.sd);
  }
  return gain;
}

void Noncentring::apply_to_gradient(std::span<const double> point, std::span<double> gradient) const {
  for (const Link& link : std::views::reverse(links_)) {
    const Normal normal(link, point);
    const double slope = gradient[link.coordinate];
    for (const Slope& term : link.slopes)
      gradient[term.parent] += slope * term.coefficient * normal.powers.at(term.power) * normal.variance;
    const double residual = point[link.coordinate] - normal.mean;
    gradient[link.scale] +=
        link.rate * (slope * (normal.mean_slope + residual * normal.log_sd_slope) + normal.log_sd_slope);
    gradient[link.coordinate] = slope * normal.sd;
  }
}

void Noncentring::apply(State& state) const {
  if (state.has_gradient) apply_to_gradient(state.point, state.gradient);
  state.log_density += apply(state.point);
}

void Noncentring::undo(State& state) const {
  state.log_density -= undo(state.point);
  state.has_gradient = state.has_gradient && empty();
}

double NoncentredDensity::undo(std::span<const double> point) {
  point_.assign(point.begin(), point.end());
  return noncentring.undo(point_);
}

double NoncentredDensity::log_density(std::span<const double> point) {
  const double gain = undo(point);
  return rejecting_nan(plain_->log_density(point_) + gain);
}

double NoncentredDensity::log_density_gradient(std::span<const double> point, std::span<double> gradient) {
  const double gain = undo(point);
  const double result = plain_->log_density_gradient(point_, gradient) + gain;
  noncentring.apply_to_gradient(point_, gradient);
  return rejecting_nan(result);
}

}  // namespace jrjc
