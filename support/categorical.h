#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "support/random.h"

namespace jrjc {

/// Minus infinity for no terms.
double log_sum_exp(std::span<const double> terms);

/// Turns log weights into probabilities.
void normalise_logs(std::span<double> weights);

/// An index drawn in proportion to `weights`, for one use.
std::size_t pick(std::span<const double> weights, Random& random);

/// A fixed distribution over 0, 1, 2 and so on.
class Categorical {
 public:
  Categorical() = default;
  /// `weights` are not negative, and need not sum to 1.
  explicit Categorical(std::span<const double> weights);

  [[nodiscard]] std::size_t draw(Random& random) const;
  [[nodiscard]] double log_probability(std::size_t outcome) const { return log_probabilities_[outcome]; }

 private:
  std::vector<double> cumulative_;
  std::vector<double> log_probabilities_;
};

}  // namespace jrjc
