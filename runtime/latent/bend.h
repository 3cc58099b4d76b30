#pragma once

#include <cmath>

namespace jrjc {

/// A rising function that bends a standard normal: w + skew (h - 2.22) + tail w (h - 2.6), where h is the
/// root of w^2 + 4. The constants make its three terms about orthogonal. It grows like w^2 if `tail` is
/// positive, and so gives exponential tails.
struct Bend {
  /// Within these its slope is above a third.
  static constexpr double largest_skew = 0.6, largest_tail = 0.6;

  /// A function of w with its first two derivatives.
  struct Jet {
    double value, slope, curvature;
  };

  /// The terms that `skew` and `tail` multiply.
  struct Terms {
    explicit Terms(double w) {
      const double h = std::sqrt(w * w + 4);
      const double inverse = 1 / h;
      const double ratio = w * inverse;
      skew = {h - 2.22, ratio, 4 * inverse * inverse * inverse};
      tail = {w * (h - 2.6), h - 2.6 + w * ratio, ratio * (3 - ratio * ratio)};
    }
    Jet skew, tail;
  };

  double skew = 0, tail = 0;

  [[nodiscard]] bool is_identity() const { return skew == 0 && tail == 0; }

  [[nodiscard]] Jet at(double w, const Terms& terms) const {
    return {w + skew * terms.skew.value + tail * terms.tail.value,
            1 + skew * terms.skew.slope + tail * terms.tail.slope,
            skew * terms.skew.curvature + tail * terms.tail.curvature};
  }
  [[nodiscard]] Jet at(double w) const { return is_identity() ? Jet{w, 1, 0} : at(w, Terms(w)); }

  /// Newton's method, which converges from any `guess` since the slope has one minimum.
  [[nodiscard]] double inverse(double value, double guess) const {
    constexpr int most_steps = 200;
    if (is_identity()) return value;
    for (int step = 0; step < most_steps; ++step) {
      const Jet jet = at(guess);
      const double change = (value - jet.value) / jet.slope;
      // The next term of the inverse's series then leaves an error near that of rounding.
      if (!(std::abs(change) > 1e-4)) return guess + change * (1 - change * jet.curvature / (2 * jet.slope));
      guess += change;
    }
    return guess;
  }
};

}  // namespace jrjc
