#include "stdlib/native/ode_system.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "stdlib/native/solvers.h"

namespace jrjc::native {

OdeSystem::OdeSystem(const BlockCall& call)
    : has_pullback_(call.callback->pullback != nullptr),
      solution_(call.operands[0]),
      sensitivities_(call.operands[1]),
      initial_state_(call.operands[2]),
      initial_time_(call.operands[3]),
      times_(call.operands[4]),
      arguments_(call.operands[5]),
      controls_(call.operands[7]),
      state_columns_(initial_state_.adjoints || initial_time_.adjoints ? states() : 0),
      columns_(state_columns_ + (arguments_.adjoints ? count(arguments_) : 0)),
      function_(call, arguments_, call.operands[6], states(), states()),
      nearby_(zeros(*call.scratch, has_pullback_ ? 0 : states(), 2)) {}

std::span<const double> OdeSystem::times() const { return elements(times_); }

int OdeSystem::most_steps() const {
  return static_cast<int>(std::min<double>(controls_.values[2], std::numeric_limits<int>::max() - 1));
}

const char* OdeSystem::validate() const {
  if (states() == 0) return "the initial state has no elements";
  if (times().empty()) return "there are no times to solve for";
  if (!is_finite(elements(initial_state_))) return "the initial state must be finite";
  if (!std::isfinite(initial_time()) || !is_finite(times())) return "the times must be finite";
  if (!is_finite(elements(arguments_))) return "the arguments of the system must be finite";
  if (!std::ranges::is_sorted(times())) return "the times must be in increasing order";
  if (initial_time() >= times().front()) return "the initial time must be less than the first time";
  if (!(relative_tolerance() > 0 && absolute_tolerance() > 0) || !is_finite(elements(controls_).first(2))) {
    return "the tolerances must be positive and finite";
  }
  if (!(controls_.values[2] >= 1)) return "max_num_steps must be positive";
  return nullptr;
}

void OdeSystem::initialize(double* coupled) const {
  const Index n = states();
  std::fill_n(coupled, size(), 0.0);
  std::copy_n(initial_state_.values, n, coupled);
  for (Index i = 0; i < state_columns_; ++i) coupled[n * (1 + i) + i] = 1;
}

bool OdeSystem::linearize_by_differences(double time, const double* state, double* rates) const {
  if (!function_.evaluate(time, state, rates)) return false;
  const Index n = states();
  double* const moved = &nearby_(0, 0);
  double* const moved_rates = &nearby_(0, 1);
  std::copy_n(state, n, moved);
  for (Index j = 0; j < n; ++j) {
    // Away from zero, where a system's domain most often ends.
    moved[j] += std::copysign(std::max(0x1p-26 * std::abs(state[j]), absolute_tolerance()), state[j]);
    if (!function_.evaluate(time, moved, moved_rates)) return false;
    for (Index i = 0; i < n; ++i)
      function_.slopes()(j, i) = (moved_rates[i] - rates[i]) / (moved[j] - state[j]);
    moved[j] = state[j];
  }
  return true;
}

bool OdeSystem::linearize(double time, const double* state, double* rates) const {
  return has_pullback_ ? function_.linearize(time, state, rates)
                       : linearize_by_differences(time, state, rates);
}

void OdeSystem::set_sensitivity_rates(const double* __restrict coupled, double* __restrict rates) const {
  const Index n = states();
  for (Index column = 0; column < columns_; ++column) {
    const Index start = n * (1 + column);
    for (Index i = 0; i < n; ++i) {
      const double* gradient = function_.slopes().data + i * function_.slopes().rows;
      const double direct = column < state_columns_ ? 0 : gradient[n + column - state_columns_];
      rates[start + i] = direct + dot(gradient, coupled + start, n);
    }
  }
}

bool OdeSystem::differentiate(double time, const double* coupled, double* rates) const {
  if (function_.has_coupled()) return function_.evaluate_coupled(time, coupled, rates);
  if (columns_ == 0) return function_.evaluate(time, coupled, rates);
  if (!linearize(time, coupled, rates)) return false;
  set_sensitivity_rates(coupled, rates);
  return true;
}

const char* OdeSystem::record(Index index, const double* coupled) const {
  const Index n = states();
  std::copy_n(coupled, n, solution_.values + index * n);
  std::copy_n(coupled + n, n * columns_, sensitivities_.values + index * n * columns_);
  return is_finite({coupled, static_cast<std::size_t>(n)}) ? nullptr
                                                           : "the solver reached a state that is not finite";
}

void OdeSystem::add_adjoints(const BlockCall& call) {
  const OdeSystem system(call);
  const Index n = system.states();
  const Dense totals = zeros(*call.scratch, system.columns_, 1);
  double* rates = call.scratch->take(n);
  // A failure here cannot reject the point, but it must not leave a gradient that looks right.
  const auto along_flow = [&](double time, const double* state, const double* adjoint) {
    return system.function_.evaluate(time, state, rates) ? dot(adjoint, rates, n)
                                                         : std::numeric_limits<double>::quiet_NaN();
  };

  for (Index index = 0; index < count(system.times_); ++index) {
    const double* adjoint = system.solution_.adjoints + index * n;
    const double* sensitivities = system.sensitivities_.values + index * n * system.columns_;
    for (Index column = 0; column < system.columns_; ++column) {
      totals.data[column] += dot(adjoint, sensitivities + column * n, n);
    }
    if (system.times_.adjoints) {
      system.times_.adjoints[index] +=
          along_flow(system.times_.values[index], system.solution_.values + index * n, adjoint);
    }
  }

  if (system.initial_state_.adjoints) {
    for (Index i = 0; i < n; ++i) system.initial_state_.adjoints[i] += totals.data[i];
  }
  if (system.initial_time_.adjoints) {
    system.initial_time_.adjoints[0] -=
        along_flow(system.initial_time(), system.initial_state_.values, totals.data);
  }
  for (Index column = system.state_columns_; column < system.columns_; ++column) {
    system.arguments_.adjoints[column - system.state_columns_] += totals.data[column];
  }
}

}  // namespace jrjc::native
