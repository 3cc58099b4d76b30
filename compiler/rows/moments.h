#pragma once

#include <span>
#include <vector>

namespace jrjc::rows {

/// The weighted mean and covariance of some points, from which it makes the fewest points that have the same.
/// The covariance is kept as a triangular factor of the centred points, so that no sums of squares cancel.
class Moments {
 public:
  /// Of the `dimension` coordinates, only the first `quadratic` have their covariance kept.
  Moments(std::size_t dimension, std::size_t quadratic);

  void add(std::span<const double> point, double weight);

  /// Half the weight, with the same mean and no scatter.
  [[nodiscard]] Moments half_at_mean() const;
  void halve_weight() { weight_ /= 2; }
  /// Adds, or drops, the part of a scatter that the coordinates before `first` do not explain. It lies in the
  /// later coordinates alone.
  void take_scatter(const Moments& other, std::size_t first);
  void drop_scatter(std::size_t first);

  [[nodiscard]] double weight() const { return weight_; }
  /// One more than the rank of the covariance.
  [[nodiscard]] std::size_t fewest_points() const { return factor_.size() + 1; }
  /// Whether rounding the new points changes a linear or quadratic form by about 1e-12 of its value at most.
  /// It does not hold for a small spread about a large mean, for extreme magnitudes, or for a coordinate that
  /// the others almost determine.
  [[nodiscard]] bool survives_rounding() const;
  /// `count` points of equal weight, one after another. `count` is at least `fewest_points`.
  [[nodiscard]] std::vector<double> points(std::size_t count) const;

 private:
  struct FactorRow {
    /// The position of its first element that is not zero.
    std::size_t pivot;
    std::vector<double> elements;
  };

  void fold_deviation();

  std::size_t quadratic_;
  double weight_ = 0;
  /// The mean is `origin_ + shift_`, where the origin is the first point.
  std::vector<double> origin_, shift_;
  /// Of each coordinate: the weighted sum of squares about its mean, and whether all points agree in it.
  std::vector<double> scatter_;
  std::vector<bool> is_constant_;
  std::vector<double> deviation_;
  /// In the order of their pivots.
  std::vector<FactorRow> factor_;
};

}  // namespace jrjc::rows
