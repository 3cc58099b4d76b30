#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "runtime/search/problem.h"

namespace jrjc::search {

/// A fundamental domain of a symmetry: it has one point of each set that the density cannot tell apart.
/// Labels are in the order of a key. Loadings are rotated until some of their rows, the pivots, are a lower
/// triangle with a positive diagonal (Geweke and Zhou 1996).
class Domain {
 public:
  /// The whole space.
  Domain() = default;
  static Domain ordered_by(std::vector<std::size_t> key);
  /// The pivots are the rows that are longest at `point`, each given the earlier ones.
  static Domain triangular_at(const Symmetry& symmetry, std::vector<double> point);

  [[nodiscard]] bool is_whole() const { return key_.empty() && pivots_.empty(); }
  /// The coordinates that are zero throughout it.
  [[nodiscard]] std::vector<std::size_t> zeros() const;
  /// Of a point that has those zeros.
  [[nodiscard]] bool contains(std::span<const double> point) const;

  /// What a log density gains by being gathered onto the domain, at such a point.
  [[nodiscard]] double log_volume(std::span<const double> point) const;
  void add_gradient(std::span<const double> point, double weight, std::span<double> gradient) const;

  /// Moves a point to its like in the domain.
  void fold(const Symmetry& symmetry, std::span<double> point) const;
  /// Moves a point to one of its likes, uniformly.
  void unfold(const Symmetry& symmetry, Random& random, std::span<double> point) const;

  [[nodiscard]] bool belongs_to(const Symmetry& symmetry) const;
  void transfer(Archive& archive) { archive(key_, pivots_); }

 private:
  std::vector<std::size_t> key_;
  std::vector<std::vector<std::size_t>> pivots_;
};

/// Multiplies the symmetry's rows by a random orthogonal matrix.
void rotate_at_random(const Symmetry& symmetry, Random& random, std::span<double> point);

}  // namespace jrjc::search
