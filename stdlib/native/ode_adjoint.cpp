// The adjoint method, whose gradient costs the same for any number of arguments. The solution is that of the
// BDF or the Adams solver with no sensitivities. The reverse sweep goes back through the intervals between
// the times: CVODES solves each again from its start, and then carries the adjoint state back across it.
//
// The operands are those of ode_system.h, with no room for sensitivities, then the absolute tolerances of the
// forward and of the backward problem, and `Controls`.

#include <cvodes/cvodes.h>

#include <algorithm>
#include <array>
#include <limits>
#include <memory>
#include <new>

#include "stdlib/native/blocks.h"
#include "stdlib/native/ode_system.h"
#include "stdlib/native/solvers.h"
#include "stdlib/native/sundials_objects.h"

namespace jrjc::native {
namespace {

struct Controls {
  explicit Controls(const BlockCall& call) : Controls(call.operands[10].values) {}
  explicit Controls(const double* x)
      : backward_tolerance(x[0]),
        relative_quadrature(x[1]),
        absolute_quadrature(x[2]),
        checkpoint_steps(x[3]),
        interpolation(x[4]),
        forward_method(x[5]),
        backward_method(x[6]) {}

  double backward_tolerance, relative_quadrature, absolute_quadrature, checkpoint_steps;
  /// Each is 1 or 2, in Stan as in CVODES: Hermite or polynomial, and Adams or BDF.
  double interpolation, forward_method, backward_method;
};

const char* solve(const BlockCall& call) {
  const Controls controls(call);
  const auto is_positive = [](double x) { return x > 0 && std::isfinite(x); };
  const auto is_choice = [](double x) { return x == 1 || x == 2; };
  if (!std::ranges::all_of(elements(call.operands[8]), is_positive) ||
      !std::ranges::all_of(elements(call.operands[9]), is_positive) ||
      !std::ranges::all_of(elements(call.operands[10]).first(3), is_positive)) {
    return "the tolerances must be positive and finite";
  }
  if (controls.checkpoint_steps < 1) return "num_steps_between_checkpoints must be positive";
  if (!std::ranges::all_of(elements(call.operands[10]).last(3), is_choice))
    return "the interpolation polynomial and each solver must be 1 or 2";
  std::array<Operand, 8> plain = operands<8>(call);
  for (Operand& operand : plain) operand.adjoints = nullptr;
  return (controls.forward_method == CV_ADAMS ? ode_adams : ode_bdf)
      .forward({plain.data(), call.scratch, call.callback});
}

class Backward {
 public:
  explicit Backward(const BlockCall& call)
      : call_(call),
        system_(call),
        controls_(call),
        n_(system_.states()),
        arguments_(count(call.operands[5])),
        function_(call, call.operands[5], call.operands[6], n_, n_),
        state_(call.scratch->take(n_)),
        rates_(call.scratch->take(n_)),
        slopes_(call.scratch->take(n_ + arguments_)),
        adjoints_(zeros(*call.scratch, n_ + arguments_, 1).data) {}

  /// Returns false if a solver or the callback fails.
  bool run() {
    const auto [solution, unused, initial_state, initial_time, times, arguments] = operands<6>(call_);
    for (Index index = count(times) - 1; index >= 0; --index) {
      const double time = times.values[index];
      const double* jump = solution.adjoints + index * n_;
      for (Index i = 0; i < n_; ++i) adjoints_[i] += jump[i];
      if (times.adjoints != nullptr) {
        if (!function_.evaluate(time, solution.values + index * n_, rates_)) return false;
        times.adjoints[index] += dot(jump, rates_, n_);
      }
      const double start = index > 0 ? times.values[index - 1] : initial_time.values[0];
      std::copy_n(index > 0 ? solution.values + (index - 1) * n_ : initial_state.values, n_, state_);
      if (start < time && !cross(start, time)) return false;
    }
    for (Index i = 0; initial_state.adjoints != nullptr && i < n_; ++i)
      initial_state.adjoints[i] += adjoints_[i];
    for (Index i = 0; arguments.adjoints != nullptr && i < arguments_; ++i)
      arguments.adjoints[i] += adjoints_[n_ + i];
    if (initial_time.adjoints == nullptr) return true;
    if (!function_.evaluate(initial_time.values[0], initial_state.values, rates_)) return false;
    initial_time.adjoints[0] -= dot(adjoints_, rates_, n_);
    return true;
  }

 private:
  static Backward& self(void* context) { return *static_cast<Backward*>(context); }

  static int forward_rates(double time, N_Vector y, N_Vector rates, void* context) {
    return self(context).function_.evaluate(time, N_VGetArrayPointer(y), N_VGetArrayPointer(rates)) ? 0 : -1;
  }

  /// The rates of the adjoints of the state, or else of those of the arguments.
  template <bool OfState>
  static int adjoint_rates(double time, N_Vector y, N_Vector adjoint, N_Vector rates, void* context) {
    const Backward& b = self(context);
    std::fill_n(b.slopes_, b.n_ + b.arguments_, 0.0);
    const bool succeeded = b.function_.pull_back(time, N_VGetArrayPointer(y), b.rates_,
                                                 N_VGetArrayPointer(adjoint), b.slopes_, b.slopes_ + b.n_);
    const double* first = b.slopes_ + (OfState ? 0 : b.n_);
    std::transform(first, first + N_VGetLength(rates), N_VGetArrayPointer(rates), std::negate());
    return succeeded ? 0 : -1;
  }

  static int forward_jacobian(double time, N_Vector y, N_Vector, SUNMatrix matrix, void* context, N_Vector,
                              N_Vector, N_Vector) {
    const Backward& b = self(context);
    const bool succeeded = b.function_.linearize(time, N_VGetArrayPointer(y), b.rates_);
    copy(elements_of(matrix), b.function_.slopes().row_range(0, b.n_).transposed());
    return succeeded ? 0 : -1;
  }

  static int adjoint_jacobian(double time, N_Vector y, N_Vector, N_Vector, SUNMatrix matrix, void* context,
                              N_Vector, N_Vector, N_Vector) {
    const Backward& b = self(context);
    const bool succeeded = b.function_.linearize(time, N_VGetArrayPointer(y), b.rates_);
    const Dense result = elements_of(matrix);
    result.for_each([&](Index i, Index j) { result(i, j) = -b.function_.slopes()(i, j); });
    return succeeded ? 0 : -1;
  }

  /// Carries the adjoints from `end` back to `start`, at which the state is `state_`.
  bool cross(double start, double end) {
    SundialsObjects objects;
    N_Vector y = objects.view(state_, n_);
    N_Vector adjoint = objects.view(adjoints_, n_);
    const auto forward = objects.dense_system(y);
    const auto backward = objects.dense_system(adjoint);
    const bool integrates = call_.operands[5].adjoints != nullptr && arguments_ > 0;
    N_Vector integrals = integrates ? objects.view(adjoints_ + n_, arguments_) : nullptr;
    // As in the forward solution, no step crosses a whole interval in which an input may be on. Zero is no
    // limit.
    const double longest_step = system_.stops_at_times() ? 0.5 * (end - start) : 0;

    void* solver = CVodeCreate(static_cast<int>(controls_.forward_method), objects.context());
    const std::unique_ptr<void*, decltype(&CVodeFree)> owner(&solver, CVodeFree);
    double reached = start;
    int checkpoints = 0;
    int which = 0;
    // Each returns 0 on success.
    if (!solver || CVodeSetErrFile(solver, nullptr) || CVodeInit(solver, forward_rates, start, y) ||
        CVodeSetUserData(solver, this) || CVodeSetMaxNumSteps(solver, system_.most_steps()) ||
        CVodeSetMaxStep(solver, longest_step) ||
        CVodeSVtolerances(solver, system_.relative_tolerance(), objects.view(call_.operands[8].values, n_)) ||
        CVodeSetLinearSolver(solver, forward.solver, forward.matrix) ||
        CVodeSetJacFn(solver, forward_jacobian) ||
        CVodeAdjInit(solver, static_cast<long>(controls_.checkpoint_steps),
                     static_cast<int>(controls_.interpolation)) ||
        CVodeF(solver, end, y, &reached, CV_NORMAL, &checkpoints) < 0 ||
        CVodeCreateB(solver, static_cast<int>(controls_.backward_method), &which) ||
        CVodeSetErrFile(CVodeGetAdjCVodeBmem(solver, which), nullptr) ||
        CVodeInitB(solver, which, adjoint_rates<true>, end, adjoint) ||
        CVodeSetUserDataB(solver, which, this) || CVodeSetMaxNumStepsB(solver, which, system_.most_steps()) ||
        CVodeSetMaxStepB(solver, which, longest_step) ||
        CVodeSVtolerancesB(solver, which, controls_.backward_tolerance,
                           objects.view(call_.operands[9].values, n_)) ||
        CVodeSetLinearSolverB(solver, which, backward.solver, backward.matrix) ||
        CVodeSetJacFnB(solver, which, adjoint_jacobian)) {
      return false;
    }
    if (integrates && (CVodeQuadInitB(solver, which, adjoint_rates<false>, integrals) ||
                       CVodeQuadSStolerancesB(solver, which, controls_.relative_quadrature,
                                              controls_.absolute_quadrature) ||
                       CVodeSetQuadErrConB(solver, which, SUNTRUE))) {
      return false;
    }
    return CVodeB(solver, start, CV_NORMAL) >= 0 && CVodeGetB(solver, which, &reached, adjoint) == 0 &&
           (!integrates || CVodeGetQuadB(solver, which, &reached, integrals) == 0);
  }

  const BlockCall& call_;
  OdeSystem system_;
  Controls controls_;
  Index n_, arguments_;
  BoundFunction function_;
  double* state_;
  double* rates_;
  double* slopes_;
  /// Of the state, and then of the arguments.
  double* adjoints_;
};

void add_adjoints(const BlockCall& call) {
  const auto has_run = [&] {
    try {
      return Backward(call).run();
    } catch (const std::bad_alloc&) {
      return false;
    }
  };
  if (has_run()) return;
  // A failure here cannot reject the point, but it must not leave a gradient that looks right.
  for (const Operand& input : std::span(call.operands + 2, 4)) {
    if (input.adjoints != nullptr)
      std::fill_n(input.adjoints, count(input), std::numeric_limits<double>::quiet_NaN());
  }
}

}  // namespace

const BlockFunction ode_adjoint{2, solve, add_adjoints};

}  // namespace jrjc::native
