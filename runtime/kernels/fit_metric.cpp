#include "runtime/kernels/fit_metric.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "runtime/kernels/linear_algebra.h"

namespace jrjc {
namespace {

using Eigen::Index;
using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;

constexpr struct MetricSettings {
  /// Up to the first dimension all correlations are estimated; above it, those within a subspace of the
  /// second.
  Index most_dense_dimension = 64;
  Index most_subspace_dimension = 24;
  /// Above the first dimension `Auto` is diagonal, and so is a random walk above the second.
  Index most_correlated_dimension = 5000;
  Index most_covariance_dimension = 200;
  /// Fewer draws than this say nothing of correlations.
  Index fewest_draws = 12;
  int subspace_iterations = 3;
  /// Added to covariances, whose eigenvalues are about 1 where there is nothing to correct.
  double ridge = 1e-5;
  /// A log eigenvalue is taken for noise up to the first number, plus the second times the root of the
  /// dimensions for each draw. They were tuned on tests/bench.
  double noise_floor = 0.3;
  double noise_growth = 1.4;
} settings;

/// The window's columns from `first`, a row for each draw. They are centred, multiplied by `factors`, and
/// divided so that their cross product is a covariance.
Matrix centred(const DrawWindow& window, const DrawWindow::Moments& moments, std::size_t first,
               const Vector& factors) {
  Matrix result(static_cast<Index>(window.size()), factors.size());
  const double divisor = std::sqrt(static_cast<double>(window.size() - 1));
  for (Index draw = 0; draw < result.rows(); ++draw) {
    const double* row = window.rows().data() + static_cast<std::size_t>(draw) * window.width() + first;
    const double* means = moments.means.data() + first;
    for (Index i = 0; i < result.cols(); ++i) result(draw, i) = (row[i] - means[i]) * factors[i] / divisor;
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
  Matrix basis(draws.cols(), size);
  for (Index k = 0; k < size; ++k) {
    const Index draw = k * draws.rows() / size;
    basis.col(k) = draws.row(draw) + gradients.row(draw);
  }
  for (int iteration = 0; iteration < settings.subspace_iterations; ++iteration) {
    basis = orthonormal(std::move(basis));
    basis = inner_products(draws, draws * basis) - inner_products(gradients, gradients * basis);
  }
  return orthonormal(std::move(basis));
}

/// Has no directions if the fit fails.
Spectrum fisher_spectrum(const Matrix& draws, const Matrix& gradients) {
  const auto covariance =
      fisher_covariance(cross_product(draws, 1, settings.ridge), cross_product(gradients, 1, settings.ridge));
  return covariance ? spectrum_of(*covariance) : Spectrum{Matrix(draws.cols(), 0), Vector()};
}

/// The metric's B.
Matrix correlating_matrix(const Metric& metric) {
  const auto dimension = static_cast<Index>(metric.dimension());
  Matrix result(dimension, dimension);
  for (Index i = 0; i < dimension; ++i)
    metric.correlate(Vector(Vector::Unit(dimension, i)).data(), result.col(i).data());
  return result;
}

Metric dense_metric(std::vector<double> scales, const Matrix& factor) {
  return {.scales = std::move(scales), .factor = {factor.data(), factor.data() + factor.size()}};
}

}  // namespace

Metric fit_metric(const DrawWindow& window, MetricKind kind, const Metric& previous) {
  const std::size_t size = window.dimension();
  const DrawWindow::Moments moments = window.moments();
  Metric metric{.scales = previous.scales};
  for (std::size_t i = 0; i < size; ++i) {
    const double scale = fisher_scale(moments.sds[i], moments.sds[size + i]);
    if (std::isnormal(scale)) metric.scales[i] = scale;
  }

  const auto dimension = static_cast<Index>(size);
  const auto count = static_cast<Index>(window.size());
  if (kind == MetricKind::Diagonal || dimension == 1 || count < settings.fewest_draws) return metric;
  if (kind == MetricKind::Auto && dimension > settings.most_correlated_dimension) return metric;
  const Vector scales = Vector::Map(metric.scales.data(), dimension);
  const Matrix draws = centred(window, moments, 0, scales.cwiseInverse());
  const Matrix gradients = centred(window, moments, size, scales);
  if (!draws.allFinite() || !gradients.allFinite()) return metric;

  Spectrum covariance;
  if ((kind == MetricKind::Dense || dimension <= settings.most_dense_dimension) && count > 2 * dimension) {
    covariance = fisher_spectrum(draws, gradients);
  } else {
    const Matrix basis = mismatched_subspace(
        draws, gradients, std::min({settings.most_subspace_dimension, count / 4, dimension}));
    if (basis.cols() == 0) return metric;
    covariance = fisher_spectrum(draws * basis, gradients * basis);
    covariance.vectors = basis * covariance.vectors;
  }
  const double noise =
      settings.noise_floor +
      settings.noise_growth * std::sqrt(static_cast<double>(dimension) / static_cast<double>(count));
  for (Index k = 0; k < covariance.values.size(); ++k) {
    if (!(std::abs(std::log(covariance.values[k])) > (kind == MetricKind::Dense ? 0 : noise))) continue;
    metric.stretches.push_back(std::sqrt(covariance.values[k]));
    const double* direction = covariance.vectors.col(k).data();
    metric.directions.insert(metric.directions.end(), direction, direction + dimension);
  }
  const bool is_dense =
      kind == MetricKind::Dense || (kind == MetricKind::Auto && 3 * metric.stretches.size() > size);
  return is_dense ? dense_metric(metric.scales, correlating_matrix(metric)) : metric;
}

Metric fit_covariance(const DrawWindow& window, const Metric& previous, double previous_share) {
  const auto dimension = static_cast<Index>(window.dimension());
  const DrawWindow::Moments moments = window.moments();
  std::vector<double> scales = previous.variances();
  for (std::size_t i = 0; i < window.dimension(); ++i) {
    scales[i] = std::sqrt(std::lerp(moments.sds[i] * moments.sds[i], scales[i], previous_share));
    if (!std::isnormal(scales[i])) return previous;
  }
  if (dimension == 1 || dimension > settings.most_covariance_dimension) return {.scales = scales};

  const Vector factors = Vector::Map(scales.data(), dimension).cwiseInverse();
  const Vector rescaling = factors.cwiseProduct(Vector::Map(previous.scales.data(), dimension));
  const Spectrum correlation =
      spectrum_of((1 - previous_share) * cross_product(centred(window, moments, 0, factors)) +
                  previous_share * cross_product(correlating_matrix(previous) * rescaling.asDiagonal()));
  const Vector values = correlation.values.cwiseMax(1e-15 * correlation.values.maxCoeff());
  return dense_metric(
      scales, cross_product(values.cwiseSqrt().cwiseSqrt().asDiagonal() * correlation.vectors.transpose()));
}

}  // namespace jrjc
