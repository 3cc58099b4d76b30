#pragma once

// Integrals and sums of one variable. Functions and results are logarithms, and a value of the function that
// is not finite counts as zero. A result is infinite if it diverges, and NaN if it does not converge.

#include <functional>
#include <limits>

namespace jrjc::priors {

inline constexpr double infinity = std::numeric_limits<double>::infinity();

using LogFunction = std::function<double(double)>;

struct Span {
  double lower = -infinity;
  double upper = infinity;

  [[nodiscard]] bool contains(double value) const { return lower <= value && value <= upper; }
  bool operator==(const Span&) const = default;
};

/// Panels widen geometrically to both sides of a point near the mass.
struct Panels {
  double centre = 0;
  /// The width of the first.
  double width = 1;
  /// Each ends this many times as far out as the one before.
  double ratio = 4;
  /// Mass is looked for up to this many of `width` away. Beyond that, only tails are followed.
  double reach = 1e3;
};

double log_integral(const LogFunction& function, const Span& span, const Panels& panels);

/// Over the whole numbers of `span`, outwards from `start`.
double log_series(const LogFunction& function, const Span& span, double start);

/// `log(exp(a) + exp(b))`
double log_add(double a, double b);

}  // namespace jrjc::priors
