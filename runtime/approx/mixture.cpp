#include "runtime/approx/mixture.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <utility>

#include "support/categorical.h"
#include "support/cpu.h"

namespace jrjc {
namespace {

constexpr struct TailSettings {
  /// Each component lends this share of its weight to its wide copy.
  double wide_share = 0.06;
  /// The copy is wider by this over the root of the dimension. A much wider one would overlap nothing.
  double widening = 2.5;
} settings;

constexpr double infinity = std::numeric_limits<double>::infinity();
/// A term this far below the largest adds under 1e-12 to a log density.
constexpr double negligible_term = 28;

/// Replaces `values` with the solution z of L z = values, and returns its squared length. Once that passes
/// `limit`, it returns infinity instead.
[[gnu::always_inline]] inline double substitute(const Gaussian& gaussian, std::span<double> values,
                                                double limit) {
  const double* __restrict column = gaussian.below.data();
  double squares = 0;
  for (std::size_t j = 0; j < values.size(); ++j) {
    const double solved = values[j] /= gaussian.scales[j];
    if ((squares += solved * solved) > limit) return infinity;
    if (gaussian.below.empty()) continue;
    for (std::size_t i = j + 1; i < values.size(); ++i) values[i] -= *column++ * solved;
  }
  return squares;
}

#ifdef __x86_64__
[[gnu::target("avx2")]] double substitute_with_avx2(const Gaussian& gaussian, std::span<double> values,
                                                    double limit) {
  return substitute(gaussian, values, limit);
}
#endif

double solve(const Gaussian& gaussian, std::span<double> values, double limit) {
#ifdef __x86_64__
  if (values.size() >= 16 && vector_level() >= VectorLevel::Avx2)
    return substitute_with_avx2(gaussian, values, limit);
#endif
  return substitute(gaussian, values, limit);
}

}  // namespace

void standardise(const Gaussian& gaussian, std::span<double> offset) { solve(gaussian, offset, infinity); }

Mixture::Mixture(std::vector<std::size_t> order, std::vector<Gaussian> components, Noncentring noncentring)
    : order_(std::move(order)), components_(std::move(components)), noncentring_(std::move(noncentring)) {
  double total = 0;
  for (const Gaussian& component : components_) total += component.weight;
  for (Gaussian& component : components_) component.weight /= total;
  prepare();
}

void Mixture::prepare() {
  const auto size = static_cast<double>(dimension());
  widening_ = 1 + settings.widening / std::sqrt(std::max(size, 1.0));
  weights_.clear();
  log_constants_.clear();
  first_means_.clear();
  first_rates_.clear();
  for (const Gaussian& component : components_) {
    first_means_.push_back(order_.empty() ? 0 : component.mean[0]);
    first_rates_.push_back(order_.empty() ? 0 : 1 / (widening_ * component.scales[0]));
    double log_constant = -0.5 * size * std::log(2 * std::numbers::pi);
    for (const double scale : component.scales) log_constant -= std::log(scale);
    weights_.push_back(component.weight * (1 - settings.wide_share));
    log_constants_.push_back(std::log(weights_.back()) + log_constant);
    weights_.push_back(component.weight * settings.wide_share);
    log_constants_.push_back(std::log(weights_.back()) + log_constant - size * std::log(widening_));
  }
  shares_.resize(weights_.size());
  whitened_.resize(components_.size() * dimension());
  standard_.resize(dimension());
}

double Mixture::log_density(std::span<const double> point) {
  if (noncentring_.empty()) return log_density_of_components(point);
  noncentred_.assign(point.begin(), point.end());
  const double gain = noncentring_.apply(noncentred_);
  return log_density_of_components(noncentred_) - gain;
}

double Mixture::log_density_of_components(std::span<const double> point, std::optional<std::size_t> known) {
  const double first = order_.empty() ? 0 : point[order_[0]];
  const double wide_variance = widening_ * widening_;
  double largest = -infinity;
  for (std::size_t k = 0; k < components_.size(); ++k) {
    // Neither the component nor its copy matters beyond this squared distance, in the copy's scale.
    const double reach = 2 * (log_constants_[2 * k] - largest + negligible_term);
    const double gap = (first - first_means_[k]) * first_rates_[k];
    shares_[2 * k] = shares_[2 * k + 1] = -infinity;
    if (gap * gap > reach) continue;
    const std::span<double> whitened = std::span(whitened_).subspan(k * dimension(), dimension());
    double squares = 0;
    if (k == known) {
      for (const double value : whitened) squares += value * value;
    } else {
      for (std::size_t i = 0; i < dimension(); ++i) whitened[i] = point[order_[i]] - components_[k].mean[i];
      squares = solve(components_[k], whitened, reach * wide_variance);
    }
    shares_[2 * k] = log_constants_[2 * k] - squares / 2;
    shares_[2 * k + 1] = log_constants_[2 * k + 1] - squares / (2 * wide_variance);
    largest = std::max({largest, shares_[2 * k], shares_[2 * k + 1]});
  }
  double total = 0;
  for (double& share : shares_) {
    share = share == largest ? 1 : share < largest - negligible_term ? 0 : std::exp(share - largest);
    total += share;
  }
  return largest + std::log(total);
}

double Mixture::whiten(std::span<const double> point, Random& random, std::span<double> standard) {
  const double result = log_density(point);
  const std::size_t choice = pick(shares_, random);
  const double shrinkage = choice % 2 == 0 ? 1 : 1 / widening_;
  for (std::size_t i = 0; i < dimension(); ++i)
    standard[i] = shrinkage * whitened_[choice / 2 * dimension() + i];
  return result;
}

double Mixture::colour(std::span<const double> standard, Random& random, std::span<double> point) {
  const std::size_t choice = pick(weights_, random);
  const Gaussian& component = components_[choice / 2];
  const std::span<double> whitened = std::span(whitened_).subspan(choice / 2 * dimension(), dimension());
  std::ranges::fill(whitened, 0);
  const double* column = component.below.data();
  // Until its turn comes, an entry sums the earlier columns' parts of its offset.
  for (std::size_t j = 0; j < dimension(); ++j) {
    const double value = choice % 2 == 0 ? standard[j] : widening_ * standard[j];
    point[order_[j]] = component.mean[j] + (std::exchange(whitened[j], value) + component.scales[j] * value);
    if (component.below.empty()) continue;
    for (std::size_t i = j + 1; i < dimension(); ++i) whitened[i] += *column++ * value;
  }
  const double result = log_density_of_components(point, choice / 2);
  return result - noncentring_.undo(point);
}

double Mixture::draw(Random& random, std::span<double> point) {
  for (double& value : standard_) value = random.normal();
  return colour(standard_, random, point);
}

void Mixture::draw_offset(std::size_t choice, Random& random, std::span<double> offset) const {
  const Gaussian& component = components_[choice / 2];
  std::ranges::fill(offset, 0);
  const double* column = component.below.data();
  for (std::size_t j = 0; j < dimension(); ++j) {
    const double value = (choice % 2 == 0 ? 1 : widening_) * random.normal();
    offset[j] += component.scales[j] * value;
    if (component.below.empty()) continue;
    for (std::size_t i = j + 1; i < dimension(); ++i) offset[i] += *column++ * value;
  }
}

void Mixture::transfer(Archive& archive) {
  archive(order_, components_, noncentring_);
  if (!archive.loading()) return;
  const std::size_t size = dimension();
  archive.require(std::ranges::all_of(order_, [&](std::size_t coordinate) { return coordinate < size; }));
  archive.require((size == 0 || !components_.empty()) && noncentring_.fits(size));
  for (const Gaussian& component : components_) {
    archive.require(component.mean.size() == size && component.scales.size() == size &&
                    (component.below.empty() || 2 * component.below.size() + size == size * size));
  }
  prepare();
}

}  // namespace jrjc
