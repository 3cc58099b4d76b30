#pragma once

#include <cstddef>
#include <span>
#include <string>

namespace jrjc {

/// A log density on unconstrained space, as kernels see it: every constant and the Jacobian of the
/// constraints are in it. One thread uses it at a time. A fault in the program (a bad index, `fatal_error`)
/// throws InputError.
class Density {
 public:
  virtual ~Density() = default;

  [[nodiscard]] virtual std::size_t dimension() const = 0;

  /// Minus infinity where the point is rejected or the log density is not finite.
  virtual double log_density(std::span<const double> point) = 0;
  /// The same, also writing `gradient`, which is unspecified where the result is not finite.
  virtual double log_density_gradient(std::span<const double> point, std::span<double> gradient) = 0;

  /// Why the last evaluation was not finite: the statement's location and the value at fault.
  virtual std::string explain_rejection(std::span<const double> point) = 0;

  /// For each coordinate, the declared bounds of its constrained value given the coordinates before it, or
  /// infinities where there are none or the constraint is not a bound. The value is `lower + exp(x)`,
  /// `upper - exp(x)` or `lower + (upper - lower) * inv_logit(x)`.
  virtual void bounds(std::span<const double> point, std::span<double> lower, std::span<double> upper) = 0;

  /// Whether the coordinate reaches a comparison, a rounding or `step` in the user's code. If not, the
  /// density has no steps along it. If so, it may still be continuous.
  [[nodiscard]] virtual bool may_have_steps(std::size_t coordinate) const = 0;
};

}  // namespace jrjc
