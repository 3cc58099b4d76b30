#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>

#include "runtime/kernels/state.h"
#include "runtime/model/density.h"

namespace jrjc {

inline constexpr double minus_infinity = -std::numeric_limits<double>::infinity();

/// The best rate of acceptance for a random walk in one dimension (Gelman, Roberts and Gilks 1996).
inline constexpr double coordinate_target_accept = 0.44;

/// Zero for NaN.
inline double acceptance_probability(double log_ratio) {
  return std::isnan(log_ratio) ? 0 : std::exp(std::min(0.0, log_ratio));
}

/// The density along one coordinate of a state, with the others held.
class Conditional {
 public:
  Conditional(Density& density, State& state, std::size_t coordinate, StepInfo& info)
      : density_(density), state_(state), coordinate_(state.point[coordinate]), info_(info) {}

  [[nodiscard]] double value() const { return coordinate_; }
  [[nodiscard]] double log_density() const { return state_.log_density; }

  /// Finite or minus infinity. The evaluation is counted in the step's info.
  double log_density_at(double value) {
    if (!std::isfinite(value)) return minus_infinity;
    const double held = coordinate_;
    coordinate_ = value;
    const double result = density_.log_density(state_.point);
    coordinate_ = held;
    ++info_.evaluations;
    return std::isfinite(result) ? result : minus_infinity;
  }

  void move_to(double value, double new_log_density) {
    coordinate_ = value;
    state_.log_density = new_log_density;
    state_.has_gradient = false;
  }

 private:
  Density& density_;
  State& state_;
  double& coordinate_;
  StepInfo& info_;
};

}  // namespace jrjc
