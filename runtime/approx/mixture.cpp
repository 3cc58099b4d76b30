#include "runtime/approx/mixture.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

#include "support/categorical.h"

namespace jrjc {
namespace {

constexpr struct TailSettings {
  /// Each component lends this share of its weight to its wide copy.
  double wide_share = 0.06;
  /// The copy is wider by this over the root of the dimension. A much wider one would overlap nothing.
  double widening = 2.5;
} settings;

/// Replaces `values` with the solution z of L z = values.
void solve(const Gaussian& gaussian, std::span<double> values) {
  const double* column = gaussian.below.data();
  for (std::size_t j = 0; j < values.size(); ++j) {
    const double solved = values[j] /= gaussian.scales[j];
    if (gaussian.below.empty()) continue;
    for (std::size_t i = j + 1; i < values.size(); ++i) values[i] -= *column++ * solved;
  }
}

}  // namespace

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
  for (const Gaussian& component : components_) {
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
  for (std::size_t k = 0; k < components_.size(); ++k) {
    const std::span<double> whitened = std::span(whitened_).subspan(k * dimension(), dimension());
    if (k != known) {
      for (std::size_t i = 0; i < dimension(); ++i) whitened[i] = point[order_[i]] - components_[k].mean[i];
      solve(components_[k], whitened);
    }
    const double half_squares =
        0.5 * std::transform_reduce(whitened.begin(), whitened.end(), whitened.begin(), 0.0);
    shares_[2 * k] = log_constants_[2 * k] - half_squares;
    shares_[2 * k + 1] = log_constants_[2 * k + 1] - half_squares / (widening_ * widening_);
  }
  const double largest = std::ranges::max(shares_);
  double total = 0;
  for (double& share : shares_) {
    share = share == largest ? 1 : std::exp(share - largest);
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
