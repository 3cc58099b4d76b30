#pragma once

#include <cmath>

#include "support/archive.h"

namespace jrjc {

/// The mean and spread of the finite values seen so far (Welford 1962).
struct RunningMoments {
  double count = 0;
  double mean = 0;
  double squares = 0;

  void add(double value) {
    if (!std::isfinite(value)) return;
    const double step = value - mean;
    mean += step / ++count;
    squares += step * (value - mean);
  }
  /// Zero until there are two values.
  [[nodiscard]] double sd() const { return count > 1 ? std::sqrt(squares / (count - 1)) : 0; }

  void transfer(Archive& archive) { archive(count, mean, squares); }
};

inline constexpr double half_log_two_pi = 0.91893853320467274178;

inline double normal_log_density(double value, double mean, double sd) {
  const double standard = (value - mean) / sd;
  return -0.5 * standard * standard - std::log(sd) - half_log_two_pi;
}

}  // namespace jrjc
