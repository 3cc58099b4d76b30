#include "runtime/latent/whitening.h"

#include "runtime/kernels/linear_algebra.h"
#include "runtime/latent/vectors.h"

namespace jrjc {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

Whitening Whitening::of_covariance(std::vector<double> mean, std::span<const double> covariance) {
  const Index size = std::ssize(mean);
  const MatrixXd matrix = MatrixXd::Map(covariance.data(), size, size);
  MatrixXd lower = MatrixXd::Zero(size, size);
  lower.diagonal() = matrix.diagonal().cwiseSqrt();
  if (const auto factor = cholesky(matrix)) lower = *factor;
  Whitening whitening;
  whitening.mean_ = std::move(mean);
  whitening.lower_.assign(lower.data(), lower.data() + lower.size());
  return whitening;
}

Whitening Whitening::of_precision(std::vector<double> mean, std::span<const double> precision) {
  // Of a matrix with a unit diagonal, whose entries come from differences.
  constexpr double least_eigenvalue = 1e-7;
  const Index size = std::ssize(mean);
  if (size == 0) return {};
  const MatrixXd matrix = MatrixXd::Map(precision.data(), size, size);
  const VectorXd scales = matrix.diagonal().cwiseAbs().cwiseMax(1e-100).cwiseSqrt().cwiseInverse();
  const Spectrum spectrum = spectrum_of(scales.asDiagonal() * matrix * scales.asDiagonal());
  const VectorXd spreads = spectrum.values.cwiseAbs().cwiseMax(least_eigenvalue).cwiseSqrt().cwiseInverse();
  const MatrixXd covariance =
      cross_product(spreads.asDiagonal() * spectrum.vectors.transpose() * scales.asDiagonal());
  return of_covariance(std::move(mean), {covariance.data(), precision.size()});
}

Whitening Whitening::refitted(std::span<const std::vector<double>> points, std::size_t size) const {
  if (size == 0) return {};
  const auto columns = static_cast<Index>(size);
  MatrixXd table(std::ssize(points), columns);
  for (Index row = 0; const std::vector<double>& point : points)
    table.row(row++) = VectorXd::Map(point.data(), columns);
  const VectorXd mean = table.colwise().mean();
  const auto prior_count = static_cast<double>(size + 2);
  const std::vector<double> prior = covariance();
  const MatrixXd blend = (cross_product(table.rowwise() - mean.transpose()) +
                          prior_count * MatrixXd::Map(prior.data(), std::ssize(mean_), std::ssize(mean_))
                                            .topLeftCorner(columns, columns)) /
                         (static_cast<double>(points.size()) + prior_count);
  return of_covariance({mean.begin(), mean.end()}, {blend.data(), size * size});
}

std::vector<double> Whitening::covariance() const {
  if (mean_.empty()) return {};
  const MatrixXd matrix =
      cross_product(MatrixXd::Map(lower_.data(), std::ssize(mean_), std::ssize(mean_)).transpose());
  return {matrix.data(), matrix.data() + matrix.size()};
}

double Whitening::log_determinant() const {
  double sum = 0;
  for (std::size_t j = 0; j < size(); ++j) sum += std::log(column(j)[0]);
  return sum;
}

Gaussian Whitening::gaussian(double weight) const {
  Gaussian result{weight, mean_};
  for (std::size_t j = 0; j < size(); ++j) {
    const std::span<const double> entries = column(j);
    result.scales.push_back(entries[0]);
    result.below.insert(result.below.end(), entries.begin() + 1, entries.end());
  }
  return result;
}

std::vector<double> Whitening::whiten(std::span<const double> point) const {
  std::vector<double> result(point.begin(), point.begin() + std::ssize(mean_));
  add_multiple(result, -1, mean_);
  for (std::size_t j = 0; j < size(); ++j)
    add_multiple(std::span(result).subspan(j + 1), -(result[j] /= column(j)[0]), column(j).subspan(1));
  return result;
}

std::vector<double> Whitening::colour(std::span<const double> standard) const {
  std::vector<double> result = mean_;
  for (std::size_t j = 0; j < size(); ++j) add_multiple(std::span(result).subspan(j), standard[j], column(j));
  return result;
}

std::vector<double> Whitening::whiten_gradient(std::span<const double> gradient) const {
  std::vector<double> result(size());
  for (std::size_t j = 0; j < size(); ++j) result[j] = dot(column(j), gradient.subspan(j));
  return result;
}

std::vector<double> Whitening::colour_gradient(std::span<const double> gradient) const {
  std::vector<double> result(size());
  for (std::size_t j = size(); j-- > 0;)
    result[j] = (gradient[j] - dot(column(j).subspan(1), std::span(result).subspan(j + 1))) / column(j)[0];
  return result;
}

void Whitening::transfer(Archive& archive) {
  archive(mean_, lower_);
  archive.require(lower_.size() == size() * size());
}

}  // namespace jrjc
