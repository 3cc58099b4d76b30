#pragma once

#include <cstddef>
#include <span>

#include "support/random.h"

namespace jrjc {

/// A normalised approximation of a posterior on the unconstrained scale: the proposal of bridge sampling and
/// of automatic jumps. It keeps working memory, so one thread uses it at a time.
class Approximation {
 public:
  virtual ~Approximation() = default;

  [[nodiscard]] virtual std::size_t dimension() const = 0;
  virtual double log_density(std::span<const double> point) = 0;

  // The next three return the log density at `point`. A draw for which it is not finite lay out of range, and
  // counts as one where the posterior is zero.

  virtual double draw(Random& random, std::span<double> point) = 0;
  /// Writes what is standard normal if `point` is a draw of the approximation. By default it says nothing of
  /// `point`.
  virtual double whiten(std::span<const double> point, Random& random, std::span<double> standard) {
    for (double& value : standard.first(dimension())) value = random.normal();
    return log_density(point);
  }
  /// The reverse: if `standard` is standard normal, `point` is a draw of the approximation.
  virtual double colour(std::span<const double> /*standard*/, Random& random, std::span<double> point) {
    return draw(random, point);
  }
};

}  // namespace jrjc
