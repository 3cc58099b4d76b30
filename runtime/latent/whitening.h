#pragma once

#include <span>
#include <vector>

#include "runtime/approx/mixture.h"

namespace jrjc {

/// The map `mean + L t`, under which a standard normal t has a given covariance. It is dense, for a few
/// coordinates. Matrices are symmetric, and stored in full.
class Whitening {
 public:
  Whitening() = default;
  static Whitening of_covariance(std::vector<double> mean, std::span<const double> covariance);
  /// Curvature of the wrong sign counts by its size.
  static Whitening of_precision(std::vector<double> mean, std::span<const double> precision);
  /// Of the first `size` coordinates of `points`. This one's covariance makes up for few or repeated points.
  [[nodiscard]] Whitening refitted(std::span<const std::vector<double>> points, std::size_t size) const;

  [[nodiscard]] std::size_t size() const { return mean_.size(); }
  [[nodiscard]] const std::vector<double>& mean() const { return mean_; }
  [[nodiscard]] std::vector<double> covariance() const;
  /// Of L.
  [[nodiscard]] double log_determinant() const;
  [[nodiscard]] Gaussian gaussian(double weight) const;

  /// Of the first `size()` coordinates.
  [[nodiscard]] std::vector<double> whiten(std::span<const double> point) const;
  [[nodiscard]] std::vector<double> colour(std::span<const double> standard) const;
  /// From a gradient in the point to the one in t, and back.
  [[nodiscard]] std::vector<double> whiten_gradient(std::span<const double> gradient) const;
  [[nodiscard]] std::vector<double> colour_gradient(std::span<const double> gradient) const;

  void transfer(Archive& archive);

 private:
  /// From the diagonal down.
  [[nodiscard]] std::span<const double> column(std::size_t j) const {
    return std::span(lower_).subspan(j * size() + j, size() - j);
  }

  std::vector<double> mean_;
  /// Column by column, with its zeros.
  std::vector<double> lower_;
};

}  // namespace jrjc
