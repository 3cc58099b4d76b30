#pragma once

#include <span>

#include "stdlib/native/solvers.h"

namespace jrjc::native {

/// An initial value problem of n states and P arguments, joined by the equations of the sensitivities that
/// the call's adjoints ask for. Its coupled state is the state, then one column of n for each of those.
///
/// A solver's operands are the solution (n by T), storage for the sensitivities (n T by n + P), the initial
/// state, the initial time, the T times, the arguments, the opaque constants, and the controls: relative
/// tolerance, absolute tolerance, the most steps between two times, and 1 if the rates depend on the time.
class OdeSystem {
 public:
  explicit OdeSystem(const BlockCall& call);

  /// Null, or why the inputs are rejected.
  [[nodiscard]] const char* validate() const;

  [[nodiscard]] Index states() const { return initial_state_.rows * initial_state_.columns; }
  [[nodiscard]] Index size() const { return states() * (1 + columns_); }
  [[nodiscard]] Index state_columns() const { return state_columns_; }
  [[nodiscard]] double initial_time() const { return initial_time_.values[0]; }
  [[nodiscard]] std::span<const double> times() const;
  [[nodiscard]] double relative_tolerance() const { return controls_.values[0]; }
  [[nodiscard]] double absolute_tolerance() const { return controls_.values[1]; }
  [[nodiscard]] int most_steps() const;
  /// Rates that depend on the time may hold a short input, such as a dose, which error control cannot see
  /// from either side. Steps then end at each output time, where otherwise they pass it and interpolate.
  [[nodiscard]] bool stops_at_times() const { return controls_.values[3] != 0; }

  void initialize(double* coupled) const;
  /// Returns false if the callback fails.
  bool differentiate(double time, const double* coupled, double* rates) const;
  /// Updates `jacobian`, the derivative of the state's rates in the state. Returns false if the callback
  /// fails. The callback may lack a pullback if the call has no adjoints.
  bool linearize(double time, const double* state, double* rates) const;
  [[nodiscard]] Dense jacobian() const { return function_.slopes().row_range(0, states()).transposed(); }

  /// Keeps the coupled state at the time of that index. Returns null, or why it is rejected.
  const char* record(Index index, const double* coupled) const;

  /// The `reverse` of every solver.
  static void add_adjoints(const BlockCall& call);

 private:
  /// Good enough for Newton steps, whose accuracy does not limit that of the solution.
  bool linearize_by_differences(double time, const double* state, double* rates) const;
  void set_sensitivity_rates(const double* coupled, double* rates) const;

  bool has_pullback_;
  const Operand& solution_;
  const Operand& sensitivities_;
  const Operand& initial_state_;
  const Operand& initial_time_;
  const Operand& times_;
  const Operand& arguments_;
  const Operand& controls_;
  /// How many sensitivities are to the initial state, and how many there are with those to the arguments.
  Index state_columns_;
  Index columns_;
  BoundFunction function_;
  /// Without a pullback: a state next to the current one, and its rates.
  Dense nearby_;
};

inline constexpr const char* too_many_steps = "the solver did not reach the next time within max_num_steps";
inline constexpr const char* step_control_failed = "the solver could not meet its tolerances";

}  // namespace jrjc::native
