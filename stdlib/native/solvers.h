#pragma once

// What the natives that call a user's function have in common.

#include <algorithm>
#include <cmath>
#include <span>
#include <string_view>

#include "stdlib/native/dense.h"

namespace jrjc::native {

/// Whether the native of this name needs its callback's pullback even where no gradient is taken.
bool always_needs_pullback(std::string_view name);

/// Whether the native of this name solves an `OdeSystem`.
inline bool takes_coupled_rates(std::string_view name) {
  return name == "ode_rk45" || name == "ode_ckrk" || name == "ode_bdf" || name == "ode_adams";
}

/// Whether a native's reason for rejecting says that its method failed, and not that its inputs are wrong.
inline bool is_solver_failure(std::string_view reason) { return reason.starts_with("the solver "); }

inline constexpr const char* not_started = "the solver could not be started";

inline Index count(const Operand& x) { return x.rows * x.columns; }
inline std::span<const double> elements(const Operand& x) {
  return {x.values, static_cast<std::size_t>(count(x))};
}

inline bool is_finite(std::span<const double> values) {
  return std::ranges::all_of(values, [](double value) { return std::isfinite(value); });
}

inline double dot(const double* x, const double* y, Index size) {
  double total = 0;
  for (Index i = 0; i < size; ++i) total += x[i] * y[i];
  return total;
}

/// A callback with its operands. Each call returns false if the user's function fails.
class BoundFunction {
 public:
  /// It takes a state of `inputs` elements, and gives `outputs`.
  BoundFunction(const BlockCall& call, const Operand& arguments, const Operand& constants, Index inputs,
                Index outputs)
      : callback_(*call.callback),
        arguments_(arguments.values),
        constants_(constants.values),
        inputs_(inputs),
        slopes_(zeros(*call.scratch, inputs + count(arguments), outputs)),
        weights_(zeros(*call.scratch, std::max(outputs, call.operands[0].rows), 1).data) {}

  bool evaluate(double time, const double* state, double* result) const {
    return callback_.value(callback_.context, time, state, arguments_, constants_, result);
  }

  [[nodiscard]] bool has_coupled() const { return callback_.coupled != nullptr; }
  bool evaluate_coupled(double time, const double* coupled, double* rates) const {
    return callback_.coupled(callback_.context, time, coupled, arguments_, constants_, rates);
  }

  /// Also adds the weighted sum of the outputs' gradients to the two adjoints.
  bool pull_back(double time, const double* state, double* result, const double* weights,
                 double* state_adjoints, double* argument_adjoints) const {
    return callback_.pullback(callback_.context, time, state, arguments_, constants_, result, weights,
                              state_adjoints, argument_adjoints);
  }

  /// Also updates `slopes`.
  bool linearize(double time, const double* state, double* result) const {
    std::fill_n(slopes_.data, slopes_.rows * slopes_.columns, 0.0);
    for (Index i = 0; i < slopes_.columns; ++i) {
      weights_[i] = 1;
      double* gradient = &slopes_(0, i);
      const bool succeeded = pull_back(time, state, result, weights_, gradient, gradient + inputs_);
      weights_[i] = 0;
      if (!succeeded) return false;
    }
    return true;
  }

  /// Column i is the gradient of output i, in the state and then the arguments.
  [[nodiscard]] const Dense& slopes() const { return slopes_; }

 private:
  const Callback& callback_;
  const double* arguments_;
  const double* constants_;
  Index inputs_;
  Dense slopes_;
  /// All zero between calls.
  double* weights_;
};

}  // namespace jrjc::native
