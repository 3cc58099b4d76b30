#include "runtime/kernels/fit_metric.h"

#include <Eigen/Core>
#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
#include <vector>

namespace jrjc {
namespace {

using Eigen::Index;
using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;

/// Up to this dimension all correlations are estimated; above it, those within a subspace.
constexpr Index most_dense_dimension = 64;
constexpr Index most_subspace_dimension = 24;
/// Above this dimension `Auto` is diagonal, and so is a random walk above the next.
constexpr Index most_correlated_dimension = 5000;
constexpr Index most_covariance_dimension = 200;
/// Added to covariances, whose eigenvalues are about 1 where there is nothing to correct.
constexpr double ridge = 1e-5;

/// A symmetric matrix as V diag(values) V'.
struct Spectrum {
  Matrix vectors;
  Vector values;

  /// Of a matrix that is positive definite but for rounding.
  [[nodiscard]] Matrix power(double exponent) const {
    const double floor = 1e-15 * values.maxCoeff();
    const Matrix scaled = vectors * values.array().max(floor).pow(exponent).matrix().asDiagonal();
    return scaled * vectors.transpose();
  }
};

Spectrum spectrum_of(const Matrix& symmetric) {
  const Eigen::SelfAdjointEigenSolver<Matrix> solver(symmetric);
  return {solver.eigenvectors(), solver.eigenvalues()};
}

Matrix product(const Matrix& left, const Matrix& right) { return left * right; }
Matrix inner_products(const Matrix& left, const Matrix& right) { return left.transpose() * right; }
Matrix outer_products(const Matrix& columns) { return columns * columns.transpose(); }

std::vector<double> to_vector(const Matrix& matrix) { return {matrix.data(), matrix.data() + matrix.size()}; }

/// The window's columns from `first`, a draw in each column of the result. They are centred, multiplied by
/// `factors`, and divided so that their outer products sum to a covariance.
Matrix centred(const DrawWindow& window, const DrawWindow::Moments& moments, std::size_t first,
               const Vector& factors) {
  Matrix result(factors.size(), static_cast<Index>(window.size()));
  const double divisor = std::sqrt(static_cast<double>(window.size() - 1));
  for (Index draw = 0; draw < result.cols(); ++draw) {
    const double* row = window.rows().data() + static_cast<std::size_t>(draw) * window.width() + first;
    const double* means = moments.means.data() + first;
    for (Index i = 0; i < result.rows(); ++i) result(i, draw) = (row[i] - means[i]) * factors[i] / divisor;
  }
  return result;
}

/// Gram-Schmidt, twice over. A column that depends on those before it is dropped.
Matrix orthonormal(Matrix columns) {
  Index kept = 0;
  for (Index k = 0; k < columns.cols(); ++k) {
    Vector column = columns.col(k);
    const double length = column.norm();
    for (Index pass = 0; pass < 2 * kept; ++pass) {
      column -= columns.col(pass % kept).dot(column) * columns.col(pass % kept);
    }
    if (column.norm() > 1e-10 * length) columns.col(kept++) = column.normalized();
  }
  return columns.leftCols(kept);
}

/// A basis for the directions in which the covariances of draws and gradients differ most, by subspace
/// iteration. For a standard normal they are equal in every sample, so most of the noise cancels.
Matrix mismatched_subspace(const Matrix& draws, const Matrix& gradients, Index size) {
  Matrix basis(draws.rows(), size);
  for (Index k = 0; k < size; ++k) {
    const Index draw = k * draws.cols() / size;
    basis.col(k) = draws.col(draw) + gradients.col(draw);
  }
  for (int iteration = 0; iteration < 3; ++iteration) {
    basis = orthonormal(std::move(basis));
    basis =
        product(draws, inner_products(draws, basis)) - product(gradients, inner_products(gradients, basis));
  }
  return orthonormal(std::move(basis));
}

/// The S with S cov(gradients) S = cov(draws).
Spectrum matching_covariance(const Matrix& draws, const Matrix& gradients) {
  Matrix of_draws = outer_products(draws);
  Matrix of_gradients = outer_products(gradients);
  of_draws.diagonal().array() += ridge;
  of_gradients.diagonal().array() += ridge;
  const Spectrum spectrum = spectrum_of(of_gradients);
  const Matrix root = spectrum.power(0.5);
  const Matrix inverse_root = spectrum.power(-0.5);
  const Matrix middle = spectrum_of(product(root, product(of_draws, root))).power(0.5);
  return spectrum_of(product(inverse_root, product(middle, inverse_root)));
}

/// Adds to a diagonal metric the directions of `covariance` whose log variance is beyond `threshold`.
void add_correlations(const Spectrum& covariance, double threshold, MetricKind kind, Metric& metric) {
  const Index dimension = covariance.vectors.rows();
  for (Index k = 0; k < covariance.values.size(); ++k) {
    if (!(std::abs(std::log(covariance.values[k])) > threshold)) continue;
    metric.stretches.push_back(std::sqrt(covariance.values[k]));
    const double* direction = covariance.vectors.col(k).data();
    metric.directions.insert(metric.directions.end(), direction, direction + dimension);
  }
  const auto rank = std::ssize(metric.stretches);
  if (kind == MetricKind::Dense || (kind == MetricKind::Auto && 3 * rank > dimension)) {
    std::vector<double> factor(static_cast<std::size_t>(dimension * dimension));
    for (Index i = 0; i < dimension; ++i) {
      const Vector unit = Vector::Unit(dimension, i);
      metric.correlate(unit.data(), factor.data() + i * dimension);
    }
    metric = {.scales = std::move(metric.scales), .factor = std::move(factor)};
  }
}

}  // namespace

Metric fit_metric(const DrawWindow& window, MetricKind kind, const Metric& previous) {
  const std::size_t size = window.dimension();
  const DrawWindow::Moments moments = window.moments();
  Metric metric{.scales = previous.scales};
  for (std::size_t i = 0; i < size; ++i) {
    // The gradient is constant along a coordinate whose log density is linear where the chain has been.
    const double gradient_sd = moments.sds[size + i];
    const double scale = gradient_sd > 0 ? std::sqrt(moments.sds[i] / gradient_sd) : moments.sds[i];
    if (std::isnormal(scale)) metric.scales[i] = scale;
  }

  const auto dimension = static_cast<Index>(size);
  const auto count = static_cast<Index>(window.size());
  if (kind == MetricKind::Diagonal || dimension == 1 || count < 12) return metric;
  if (kind == MetricKind::Auto && dimension > most_correlated_dimension) return metric;
  const Vector scales = Eigen::Map<const Vector>(metric.scales.data(), dimension);
  const Matrix draws = centred(window, moments, 0, scales.cwiseInverse());
  const Matrix gradients = centred(window, moments, size, scales);
  if (!draws.allFinite() || !gradients.allFinite()) return metric;

  Spectrum covariance;
  if ((kind == MetricKind::Dense || dimension <= most_dense_dimension) && count > 2 * dimension) {
    covariance = matching_covariance(draws, gradients);
  } else {
    const Matrix basis =
        mismatched_subspace(draws, gradients, std::min({most_subspace_dimension, count / 4, dimension}));
    if (basis.cols() == 0) return metric;
    covariance = matching_covariance(inner_products(basis, draws), inner_products(basis, gradients));
    covariance.vectors = product(basis, covariance.vectors);
  }
  // The noise in a sample's log eigenvalues grows with the root of dimensions per draw. The constants were
  // tuned on tests/bench.
  const double threshold = 0.3 + 1.4 * std::sqrt(static_cast<double>(dimension) / static_cast<double>(count));
  add_correlations(covariance, kind == MetricKind::Dense ? 0 : threshold, kind, metric);
  return metric;
}

Metric fit_covariance(const DrawWindow& window, const Metric& previous, double previous_share) {
  const auto dimension = static_cast<Index>(window.dimension());
  const DrawWindow::Moments moments = window.moments();
  Metric metric{.scales = previous.variances()};
  for (std::size_t i = 0; i < window.dimension(); ++i) {
    metric.scales[i] =
        std::sqrt(std::lerp(moments.sds[i] * moments.sds[i], metric.scales[i], previous_share));
    if (!std::isnormal(metric.scales[i])) return previous;
  }
  if (dimension == 1 || dimension > most_covariance_dimension) return metric;

  const Vector factors = Eigen::Map<const Vector>(metric.scales.data(), dimension).cwiseInverse();
  Matrix root(dimension, dimension);
  for (Index i = 0; i < dimension; ++i) {
    const Vector unit = Vector::Unit(dimension, i);
    previous.correlate(unit.data(), root.col(i).data());
    root.col(i).array() *=
        factors.array() * Eigen::Map<const Vector>(previous.scales.data(), dimension).array();
  }
  const Matrix correlation = (1 - previous_share) * outer_products(centred(window, moments, 0, factors)) +
                             previous_share * outer_products(root);
  metric.factor = to_vector(spectrum_of(correlation).power(0.5));
  return metric;
}

}  // namespace jrjc
