#include "runtime/kernels/linear_algebra.h"

#include <Eigen/Eigenvalues>

#include "stdlib/native/dense.h"

namespace jrjc {

using Eigen::MatrixXd;

std::optional<MatrixXd> cholesky(MatrixXd matrix) {
  if (!native::factor_cholesky(matrix.data(), matrix.rows())) return std::nullopt;
  return matrix;
}

MatrixXd inverse_of_lower(const MatrixXd& factor) {
  return factor.triangularView<Eigen::Lower>().solve(MatrixXd::Identity(factor.rows(), factor.rows()));
}

MatrixXd inner_products(const MatrixXd& left, const MatrixXd& right) { return left.transpose() * right; }

MatrixXd cross_product(const MatrixXd& rows, double divisor, double ridge) {
  MatrixXd product = inner_products(rows, rows) / divisor;
  product.diagonal().array() += ridge;
  return product;
}

Spectrum spectrum_of(const MatrixXd& symmetric) {
  const Eigen::SelfAdjointEigenSolver<MatrixXd> solver(symmetric);
  return {solver.eigenvectors(), solver.eigenvalues()};
}

// With L L' = of_gradients, S is L'^-1 (L' of_points L)^(1/2) L^-1.
std::optional<MatrixXd> fisher_covariance(const MatrixXd& of_points, const MatrixXd& of_gradients) {
  const auto root = cholesky(of_gradients);
  if (!root) return std::nullopt;
  const Spectrum middle = spectrum_of(inner_products(*root, inner_products(of_points, *root)));
  const Eigen::VectorXd values = middle.values.cwiseMax(1e-15 * middle.values.maxCoeff());
  return cross_product(values.cwiseSqrt().cwiseSqrt().asDiagonal() *
                       inner_products(middle.vectors, inverse_of_lower(*root)));
}

}  // namespace jrjc
