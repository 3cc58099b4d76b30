#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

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

/// A normalised approximation of a posterior on the unconstrained scale: Gaussians, each of which lends a
/// little of its weight to a wider copy of itself, for the tails. It keeps working memory, so one thread uses
/// it at a time.
class Mixture {
 public:
  Mixture() = default;
  /// Coordinate i of the components is coordinate `order[i]` of a point. Weights need not sum to 1. They
  /// describe the point after `noncentring`.
  Mixture(std::vector<std::size_t> order, std::vector<Gaussian> components, Noncentring noncentring = {});

  [[nodiscard]] std::size_t dimension() const { return order_.size(); }
  [[nodiscard]] const std::vector<std::size_t>& order() const { return order_; }
  /// Their weights sum to 1.
  [[nodiscard]] const std::vector<Gaussian>& components() const { return components_; }

  double log_density(std::span<const double> point);

  // The next three return the log density at `point`.

  /// Writes what is standard normal if `point` is a draw of the mixture. The component is drawn given
  /// `point`.
  double whiten(std::span<const double> point, Random& random, std::span<double> standard);
  /// The reverse: if `standard` is standard normal, `point` is a draw of the mixture.
  double colour(std::span<const double> standard, Random& random, std::span<double> point);
  double draw(Random& random, std::span<double> point);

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
  /// The last point, whitened by each component in turn.
  std::vector<double> whitened_;
  std::vector<double> standard_, noncentred_;
};

}  // namespace jrjc
