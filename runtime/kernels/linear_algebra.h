#pragma once

// The dense factorisations that metrics and fits share. Eigen's are slow to compile, so they are made once.

#include <Eigen/Core>
#include <optional>

namespace jrjc {

/// The lower Cholesky factor. Nothing if the matrix is not positive definite.
std::optional<Eigen::MatrixXd> cholesky(Eigen::MatrixXd matrix);
Eigen::MatrixXd inverse_of_lower(const Eigen::MatrixXd& factor);

/// `left' right`.
Eigen::MatrixXd inner_products(const Eigen::MatrixXd& left, const Eigen::MatrixXd& right);
/// `rows' rows / divisor`, plus `ridge` on the diagonal.
Eigen::MatrixXd cross_product(const Eigen::MatrixXd& rows, double divisor = 1, double ridge = 0);

/// A symmetric matrix as V diag(values) V'.
struct Spectrum {
  Eigen::MatrixXd vectors;
  Eigen::VectorXd values;
};
Spectrum spectrum_of(const Eigen::MatrixXd& symmetric);

/// The covariance of the Gaussian that is nearest to a posterior in Fisher divergence: the S that solves S
/// `of_gradients` S = `of_points`, given those two covariances of a sample (Seyboldt, Carlson and Carpenter
/// 2026). For a Gaussian posterior it is exact from few draws, where moments need very many.
std::optional<Eigen::MatrixXd> fisher_covariance(const Eigen::MatrixXd& of_points,
                                                 const Eigen::MatrixXd& of_gradients);

}  // namespace jrjc
