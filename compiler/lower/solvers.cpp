// The solvers of differential and algebraic equations, and `integrate_1d`. Each is a native function with a
// callback. The defaults of their controls are Stan's.

#include <array>
#include <cmath>
#include <limits>

#include "compiler/lower/callbacks.h"
#include "compiler/lower/expressions.h"
#include "compiler/lower/storage.h"

namespace jrjc::lower {
namespace {

using Written = std::span<const ast::Expression>;

const Type vector_type{.base = BaseType::Vector};

/// The written scalars as reals, or the defaults if there are none.
Shape lower_controls(Context& context, Written written, std::initializer_list<double> defaults = {}) {
  Shape values;
  for (const ast::Expression& control : written)
    values.push_back(lower_scalar(context, control, ir::Kind::Real));
  if (!written.empty()) return values;
  for (const double value : defaults) values.push_back(context.real(value));
  return values;
}

/// What the solvers of initial value problems share. Their operands are in stdlib/native/ode_system.h.
struct Evolution {
  std::string native;
  Leading leading = Leading::TimeAndState;
  Operand state, start, times;
  /// The relative and absolute tolerances, and the most steps between two times.
  Shape controls;
  bool keeps_sensitivities = true;
  Arguments further_operands;
};

Operand evolve(Context& context, const ast::Function& function, Evolution problem, Written forwarded,
               const CallInfo& call) {
  const Value states = problem.state.shape[0];
  const Value count = problem.times.shape[0];
  const Callback callback =
      make_callback(context, function, problem.leading, states, lower_forwarded(context, forwarded), call);
  const Shape sensitivity_shape = {
      context.multiply(states, count),
      problem.keeps_sensitivities ? context.add(states, callback.arguments.shape[0]) : context.integer(0)};
  check_extent(context, sensitivity_shape, call.location);
  Operand solution = allocate(context, call.result, {count, states});
  problem.controls.push_back(context.real(callback.reads_time ? 1 : 0));
  Arguments operands = {solution,           allocate(context, {.base = BaseType::Matrix}, sensitivity_shape),
                        problem.state,      problem.start,
                        problem.times,      callback.arguments,
                        callback.constants, make_controls(context, problem.controls)};
  operands.insert(operands.end(), problem.further_operands.begin(), problem.further_operands.end());
  call_with_callback(context, problem.native, callback, 2, operands, call);
  return solution;
}

Evolution start_evolution(Context& context, std::string native, const ast::Expression& state, Written times) {
  return {.native = std::move(native),
          .state = lower(context, state),
          .start = lower(context, times[0]),
          .times = lower(context, times[1])};
}

Operand solve_ode(Context& context, Written written, const CallInfo& call) {
  const bool is_old = call.name.starts_with("integrate_ode");
  std::string method = "rk45";
  for (const char* other : {"bdf", "adams", "ckrk"}) {
    if (call.name.find(other) != std::string::npos) method = other;
  }
  // The controls come before the forwarded arguments in `ode_*_tol`, and after them in the old forms.
  const std::size_t control_count = (is_old ? written.size() == 10 : call.name.ends_with("_tol")) ? 3 : 0;
  const Written controls = written.subspan(is_old ? 7 : 4, control_count);
  Evolution problem = start_evolution(context, "ode_" + method, written[1], written.subspan(2));
  problem.controls = method == "bdf" || method == "adams"
                         ? lower_controls(context, controls, {1e-10, 1e-10, 1e8})
                         : lower_controls(context, controls, {1e-6, 1e-6, 1e6});
  return evolve(context, named_function(written[0]), std::move(problem),
                is_old ? written.subspan(4, 3) : written.subspan(4 + control_count), call);
}

Operand solve_ode_by_adjoints(Context& context, Written written, const CallInfo& call) {
  Evolution problem = start_evolution(context, "ode_adjoint", written[1], written.subspan(2));
  problem.keeps_sensitivities = false;
  for (const ast::Expression* tolerances : {&written[5], &written[7]}) {
    problem.further_operands.push_back(store_if_costly(context, lower(context, *tolerances)));
    check_same_shape(context, problem.further_operands.back(), problem.state, tolerances->location,
                     "this vector of tolerances", "the state");
  }
  const auto real = [&](std::size_t position) {
    return lower_scalar(context, written[position], ir::Kind::Real);
  };
  const Operand tightest =
      apply_library(context, "min", {problem.further_operands[0]}, call.location, call.name);
  problem.controls = {real(4), tightest.scalar, real(10)};
  problem.further_operands.push_back(
      make_controls(context, Shape{real(6), real(8), real(9), real(11), real(12), real(13), real(14)}));
  return evolve(context, named_function(written[0]), std::move(problem), written.subspan(15), call);
}

Operand solve_dae(Context& context, Written written, const CallInfo& call) {
  const std::size_t control_count = call.name.ends_with("_tol") ? 3 : 0;
  Evolution problem = start_evolution(context, "dae", written[1], written.subspan(3));
  problem.leading = Leading::TimeStateAndRates;
  problem.further_operands = {lower(context, written[2])};
  check_same_shape(context, problem.further_operands[0], problem.state, written[2].location,
                   "the initial derivative", "the initial state");
  problem.controls = lower_controls(context, written.subspan(5, control_count), {1e-10, 1e-10, 1e8});
  return evolve(context, named_function(written[0]), std::move(problem), written.subspan(5 + control_count),
                call);
}

Operand find_root(Context& context, Written written, const CallInfo& call) {
  const bool is_old = call.name.starts_with("algebra_solver");
  const bool is_newton = call.name.find("newton") != std::string::npos;
  const std::size_t control_count = (is_old ? written.size() == 8 : call.name.ends_with("_tol")) ? 3 : 0;
  const Operand guess = lower(context, written[1]);
  const Shape controls =
      lower_controls(context, written.subspan(is_old ? 5 : 2, control_count),
                     {is_newton ? 1e-3 : 1e-10, 1e-6, is_old && !is_newton ? 1000.0 : 200.0});
  const Callback callback = make_callback(
      context, named_function(written[0]), Leading::State, guess.shape[0],
      lower_forwarded(context, is_old ? written.subspan(2, 3) : written.subspan(2 + control_count)), call);
  Operand root = allocate(context, vector_type, guess.shape);
  call_with_callback(context, is_newton ? "solve_newton" : "solve_powell", callback, 1,
                     {root, guess, callback.arguments, callback.constants, make_controls(context, controls)},
                     call);
  return root;
}

Operand integrate(Context& context, Written written, const CallInfo& call) {
  const Operand lower_limit = lower(context, written[1]);
  const Operand upper_limit = lower(context, written[2]);
  const Callback callback =
      make_callback(context, named_function(written[0]), Leading::PointAndComplement, context.integer(2),
                    lower_forwarded(context, written.subspan(3, 3)), call);
  const Shape controls =
      lower_controls(context, written.subspan(6), {std::sqrt(std::numeric_limits<double>::epsilon())});
  const Operand integral = allocate(context, real_type, {});
  call_with_callback(context, "integrate_1d", callback, 2,
                     {integral, allocate(context, vector_type, callback.arguments.shape), lower_limit,
                      upper_limit, callback.arguments, callback.constants, make_controls(context, controls)},
                     call);
  return settle(context, integral);
}

}  // namespace

Operand call_solver(Context& context, const ast::Call& call, const ast::Expression& expression) {
  const CallInfo info{expression.location, call.name, expression.type};
  const std::string& name = call.name;
  if (name == "integrate_1d") return integrate(context, call.arguments, info);
  if (name.starts_with("dae")) return solve_dae(context, call.arguments, info);
  if (name.starts_with("ode_adjoint")) return solve_ode_by_adjoints(context, call.arguments, info);
  if (name.starts_with("solve_") || name.starts_with("algebra_"))
    return find_root(context, call.arguments, info);
  return solve_ode(context, call.arguments, info);
}

}  // namespace jrjc::lower
