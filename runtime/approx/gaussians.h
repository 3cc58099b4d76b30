#pragma once

// Between a Gaussian and Eigen's types.

#include <Eigen/Core>

#include "runtime/approx/mixture.h"

namespace jrjc {

/// `factor` is lower triangular, or one column that holds a diagonal.
inline Gaussian packed(double weight, const Eigen::VectorXd& mean, const Eigen::MatrixXd& factor) {
  Gaussian gaussian{weight, {mean.begin(), mean.end()}};
  const bool full = factor.cols() > 1;
  for (Eigen::Index j = 0; j < mean.size(); ++j) {
    gaussian.scales.push_back(factor(j, full ? j : 0));
    for (Eigen::Index i = j + 1; full && i < mean.size(); ++i) gaussian.below.push_back(factor(i, j));
  }
  return gaussian;
}

inline Eigen::MatrixXd factor_of(const Gaussian& gaussian) {
  const auto size = std::ssize(gaussian.mean);
  Eigen::MatrixXd factor = Eigen::VectorXd::Map(gaussian.scales.data(), size).asDiagonal();
  auto below = gaussian.below.begin();
  for (Eigen::Index j = 0; below != gaussian.below.end(); ++j) {
    for (Eigen::Index i = j + 1; i < size; ++i) factor(i, j) = *below++;
  }
  return factor;
}

}  // namespace jrjc
