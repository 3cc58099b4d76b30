#pragma once

// The little arithmetic on vectors that this layer shares.

#include <cmath>
#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

#include "support/random.h"
#include "support/running_moments.h"

namespace jrjc {

inline double dot(std::span<const double> a, std::span<const double> b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0);
}

inline void add_multiple(std::span<double> sum, double factor, std::span<const double> term) {
  for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += factor * term[i];
}

inline std::vector<double> gather(std::span<const double> values, std::span<const std::size_t> places) {
  std::vector<double> result(places.size());
  for (std::size_t i = 0; i < places.size(); ++i) result[i] = values[places[i]];
  return result;
}

inline void scatter(std::span<const double> values, std::span<const std::size_t> places,
                    std::span<double> to) {
  for (std::size_t i = 0; i < places.size(); ++i) to[places[i]] = values[i];
}

inline std::vector<std::size_t> first_indices(std::size_t count) {
  std::vector<std::size_t> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

inline std::vector<double> standard_normals(std::size_t count, Random& random) {
  std::vector<double> values(count);
  for (double& value : values) value = random.normal();
  return values;
}

inline double standard_normal_log_density(std::span<const double> values) {
  return -0.5 * dot(values, values) - static_cast<double>(values.size()) * half_log_two_pi;
}

/// The logarithm of a product of many positive numbers, at the cost of few logarithms.
class LogProduct {
 public:
  void multiply(double factor) {
    product_ *= factor;
    if (product_ > 1e-100 && product_ < 1e100) return;
    logarithm_ += std::log(product_);
    product_ = 1;
  }
  [[nodiscard]] double value() const { return logarithm_ + std::log(product_); }

 private:
  double product_ = 1, logarithm_ = 0;
};

}  // namespace jrjc
