#pragma once

#include <cmath>
#include <cstddef>
#include <vector>

#include "support/archive.h"

namespace jrjc {

/// A linear map A under which the posterior is about a standard normal: A A' is the inverse metric of
/// Hamiltonian Monte Carlo, or the covariance of a random walk. A = diag(scales) B, where B is `factor` if
/// that is not empty, and I + U diag(stretches - 1) U' otherwise. A diagonal metric sets only `scales`.
struct Metric {
  std::vector<double> scales;
  /// The orthonormal columns of U, one after another.
  std::vector<double> directions;
  std::vector<double> stretches;
  /// A symmetric matrix.
  std::vector<double> factor;

  [[nodiscard]] std::size_t dimension() const { return scales.size(); }
  [[nodiscard]] bool is_diagonal() const { return stretches.empty() && factor.empty(); }

  /// `out` = B `in`. They must not overlap.
  void correlate(const double* in, double* out) const;
  /// The diagonal of A A'.
  [[nodiscard]] std::vector<double> variances() const;

  void transfer(Archive& archive);
};

/// The scale of a coordinate from its standard deviation and that of its gradient: `fisher_covariance` in one
/// dimension. The gradient is constant along a coordinate whose log density is linear where the chain has
/// been.
inline double fisher_scale(double point_sd, double gradient_sd) {
  return gradient_sd > 0 ? std::sqrt(point_sd / gradient_sd) : point_sd;
}

}  // namespace jrjc
