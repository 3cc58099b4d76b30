#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "runtime/approx/approximation.h"
#include "runtime/approx/noncentring.h"
#include "support/archive.h"
#include "support/random.h"

namespace jrjc {

/// The distribution of `mean + L z` for a standard normal z, with its share of a mixture.
struct Gaussian {
  double weight = 1;
  std::vector<double> mean;
  /// The diagonal of L.
  std::vector<double> scales;
  /// What is below the diagonal, column by column. Empty if that is all zero.
  std::vector<double> below;

  void transfer(Archive& archive) { archive(weight, mean, scales, below); }
};

/// Replaces `offset`, a point less the mean, with its z.
void standardise(const Gaussian& gaussian, std::span<double> offset);

/// Gaussians, each of which lends a little of its weight to a wider copy of itself, for the tails. It is
/// quickest where they differ most in their first coordinate.
class Mixture final : public Approximation {
 public:
  Mixture() = default;
  /// Coordinate i of the components is coordinate `order[i]` of a point. Weights need not sum to 1. They
  /// describe the point after `noncentring`.
  Mixture(std::vector<std::size_t> order, std::vector<Gaussian> components, Noncentring noncentring = {});

  [[nodiscard]] std::size_t dimension() const override { return order_.size(); }
  [[nodiscard]] const std::vector<std::size_t>& order() const { return order_; }
  /// Their weights sum to 1.
  [[nodiscard]] const std::vector<Gaussian>& components() const { return components_; }

  double log_density(std::span<const double> point) override;
  double draw(Random& random, std::span<double> point) override;
  /// The component is drawn given `point`.
  double whiten(std::span<const double> point, Random& random, std::span<double> standard) override;
  double colour(std::span<const double> standard, Random& random, std::span<double> point) override;

  /// In proportion to the probabilities, given the point that was last evaluated, of each component and then
  /// its wide copy.
  [[nodiscard]] std::span<const double> shares() const { return shares_; }
  /// A draw of one of those, less its mean, in the components' own coordinates.
  void draw_offset(std::size_t choice, Random& random, std::span<double> offset) const;

  void transfer(Archive& archive);

 private:
  void prepare();
  /// `known` is a component whose part of `whitened_` is already that of the point, if there is one.
  double log_density_of_components(std::span<const double> point, std::optional<std::size_t> known = {});

  std::vector<std::size_t> order_;
  std::vector<Gaussian> components_;
  Noncentring noncentring_;

  double widening_ = 1;
  /// Each has an entry for every component and then one for its wide copy.
  std::vector<double> weights_, log_constants_, shares_;
  /// Of each component's first coordinate: the mean, and the reciprocal of the wide copy's scale.
  std::vector<double> first_means_, first_rates_;
  /// The last point, whitened by each component in turn.
  std::vector<double> whitened_;
  std::vector<double> standard_, noncentred_;
};

}  // namespace jrjc
