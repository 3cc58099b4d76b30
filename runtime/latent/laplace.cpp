#include "runtime/latent/laplace.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "runtime/latent/vectors.h"

namespace jrjc {
namespace {

constexpr struct NewtonSettings {
  /// Newton's method descends an exponential wall by only one unit in each step.
  int most_hessians = 60;
  int most_halvings = 30;
  /// A gradient costs far less than a Hessian, so a factor is used again while each step leaves less than
  /// this share of the squared distance.
  double reuse_below = 0.2;
  /// The same for a factor from other scales, which is tried if a Hessian is worth this many gradients.
  double guide_below = 0.6, guided_work = 40;
  /// A step that leaves less than this share shows that the log density is quadratic.
  double quadratic_below = 1e-10;
  /// For third derivatives, in standard deviations.
  double difference_step = 1e-2;
  /// A product with the Hessian, in gradients.
  double product_work = 2.5;
} settings;

}  // namespace

Laplace::Laplace(Density& density, const LatentBlock& block)
    : density_(density),
      derivatives_(*second_derivatives_of(density)),
      block_(block),
      sheared_(derivatives_, block.shears),
      hessian_(block.pattern, block.latent, block.dimension()),
      basis_(HessianBasis::find(sheared_, block, hessian_)),
      cholesky_(block.pattern, block.latent_shears()),
      // A gradient takes at least a few operations for each entry of the Hessian.
      factor_work_(cholesky_operations(block.pattern) / static_cast<double>(block.pattern.rows.size())),
      entries_(block.pattern.rows.size()),
      gradient_(block.dimension()) {}

double Laplace::log_density(std::span<const double> point) {
  ++work_;
  return density_.log_density(point);
}

double Laplace::log_density_gradient(std::span<const double> point, std::span<double> gradient) {
  ++work_;
  return density_.log_density_gradient(point, gradient);
}

double Laplace::colouring_work() const {
  return settings.product_work * static_cast<double>(hessian_.colours());
}

// Adding up a basis takes about as long as a product.
double Laplace::hessian_work() const {
  return factor_work_ +
         (basis_ ? static_cast<double>(basis_->products() + 1) * settings.product_work : colouring_work());
}

std::vector<double> Laplace::sheared_point(const LatentGaussian& at) const {
  std::vector<double> point = at.point;
  block_.shears.apply(point);
  return point;
}

bool Laplace::factorise_negated(LatentGaussian& at) {
  for (double& entry : entries_) entry = -entry;
  return cholesky_.factorise(entries_, at.factor);
}

Laplace::Curvature Laplace::factorise(LatentGaussian& at) {
  work_ += hessian_work();
  const std::vector<double> point = sheared_point(at);
  if (basis_) {
    if (basis_->evaluate(sheared_, point, entries_) && factorise_negated(at)) return Curvature::Exact;
    work_ += colouring_work();
  }
  if (!hessian_.evaluate(sheared_, point, entries_)) return Curvature::Undefined;
  if (factorise_negated(at)) return Curvature::Exact;
  // Levenberg and Marquardt's damping, of a diagonal that is first made positive.
  for (const double growth : {1 + 1e-6, 1.01, 1.2, 2.0, 4.0, 16.0, 256.0}) {
    for (const std::int32_t end : std::span(block_.pattern.starts).subspan(1)) {
      double& diagonal = entries_[static_cast<std::size_t>(end - 1)];
      diagonal = growth * std::max(std::abs(diagonal), 1e-10);
    }
    if (cholesky_.factorise(entries_, at.factor)) return Curvature::Damped;
  }
  return Curvature::Undefined;
}

double Laplace::aim(const SparseCholesky::Factor& factor) {
  step_ = gather(gradient_, block_.latent);
  cholesky_.solve_lower(factor, step_);
  const double distance = dot(step_, step_);
  cholesky_.solve_upper(factor, step_);
  return distance;
}

bool Laplace::advance(LatentGaussian& at, double& log_density) {
  trial_ = at.point;
  for (int halving = 0; halving < settings.most_halvings; ++halving) {
    const double share = std::ldexp(1, -halving);
    for (std::size_t i = 0; const std::size_t coordinate : block_.latent)
      trial_[coordinate] = at.point[coordinate] + share * step_[i++];
    const double reached = log_density_gradient(trial_, gradient_);
    if (!(reached > log_density - 1e-11 * std::abs(log_density))) continue;
    std::swap(at.point, trial_);
    log_density = reached;
    return true;
  }
  return false;
}

void Laplace::approach(LatentGaussian& at, double& log_density, const SparseCholesky::Factor& guide,
                       double tolerance) {
  for (double distance = aim(guide); distance > tolerance;) {
    if (!advance(at, log_density)) {
      log_density_gradient(at.point, gradient_);
      return;
    }
    const double before = std::exchange(distance, aim(guide));
    if (!(distance < settings.guide_below * before)) return;
  }
}

std::optional<LatentGaussian> Laplace::condition(std::vector<double> start, double tolerance,
                                                 const SparseCholesky::Factor& guide) {
  LatentGaussian at{.point = std::move(start)};
  double height = log_density_gradient(at.point, gradient_);
  if (!std::isfinite(height)) return std::nullopt;
  if (!guide.empty() && hessian_work() >= settings.guided_work) approach(at, height, guide, tolerance / 10);
  for (int round = 0; round < settings.most_hessians; ++round) {
    const Curvature curvature = factorise(at);
    if (curvature == Curvature::Undefined) return std::nullopt;
    double distance = aim(at.factor);
    bool is_final = distance < tolerance;
    for (bool is_first = true; !(distance < (is_final ? tolerance : tolerance / 10)); is_first = false) {
      if (!advance(at, height)) return std::nullopt;
      const double before = std::exchange(distance, aim(at.factor));
      is_final = is_final || (is_first && distance < settings.quadratic_below * before);
      if (!(distance < settings.reuse_below * before)) break;
    }
    if (!is_final || !(distance < tolerance)) continue;
    if (curvature == Curvature::Damped) return std::nullopt;
    for (std::size_t i = 0; const std::size_t coordinate : block_.latent) at.point[coordinate] += step_[i++];
    at.log_marginal = height + distance / 2 - cholesky_.log_determinant(at.factor);
    return at;
  }
  return std::nullopt;
}

// With S the covariance and H the Hessian, minus half the log determinant changes by half the trace of S dH.
// The scales change H directly, and through the mode.
std::optional<std::vector<double>> Laplace::marginal_gradient(const LatentGaussian& at) {
  work_ += 2 * (colouring_work() + factor_work_) + settings.product_work;
  std::vector<double> weights = cholesky_.selected_inverse(at.factor);
  std::vector<double> steps(block_.dimension());
  for (std::size_t i = 0; const std::size_t coordinate : block_.latent) {
    double& variance = weights[static_cast<std::size_t>(block_.pattern.starts[++i] - 1)];
    steps[coordinate] = settings.difference_step * std::sqrt(variance);
    variance /= 2;
  }
  if (!std::isfinite(log_density_gradient(at.point, gradient_))) return std::nullopt;
  block_.shears.apply_to_gradient(gradient_);
  if (!hessian_.add_gradient(sheared_, sheared_point(at), weights, steps, gradient_)) return std::nullopt;
  block_.shears.undo_in_gradient(gradient_);
  aim(at.factor);
  std::vector<double> direction(block_.dimension());
  scatter(step_, block_.latent, direction);
  if (!derivatives_.hessian_product(at.point, direction, steps)) return std::nullopt;
  add_multiple(gradient_, 1, steps);
  std::vector<double> result = gather(gradient_, block_.scales);
  if (!std::isfinite(dot(result, result))) return std::nullopt;
  return result;
}

std::vector<double> Laplace::mode_slopes(const LatentGaussian& at) {
  std::vector<double> slopes;
  for (const std::size_t scale : block_.scales) {
    work_ += settings.product_work;
    std::vector<double> direction(block_.dimension());
    direction[scale] = 1;
    if (!derivatives_.hessian_product(at.point, direction, gradient_) || !std::isfinite(aim(at.factor)))
      return {};
    slopes.insert(slopes.end(), step_.begin(), step_.end());
  }
  return slopes;
}

}  // namespace jrjc
