// Differential-algebraic equations, by IDAS with forward sensitivities. The operands are those of
// ode_system.h, then the initial derivative. The callback's state is the state and then its derivative.

#include <idas/idas.h>

#include <algorithm>
#include <memory>
#include <new>
#include <vector>

#include "stdlib/native/blocks.h"
#include "stdlib/native/ode_system.h"
#include "stdlib/native/solvers.h"
#include "stdlib/native/sundials_objects.h"

namespace jrjc::native {
namespace {

struct Problem {
  const OdeSystem& system;
  BoundFunction function;
  /// The callback's state, and room for its result.
  double* joined;
  double* spare;
  /// IDAS reports a callback's failure under several codes.
  bool has_failed = false;

  const double* join(N_Vector y, N_Vector rates) const {
    const Index n = system.states();
    std::copy_n(N_VGetArrayPointer(y), n, joined);
    std::copy_n(N_VGetArrayPointer(rates), n, joined + n);
    return joined;
  }

  int status(bool succeeded) {
    has_failed |= !succeeded;
    return succeeded ? 0 : -1;
  }
};

int residuals(double time, N_Vector y, N_Vector rates, N_Vector result, void* context) {
  Problem& problem = *static_cast<Problem*>(context);
  return problem.status(problem.function.evaluate(time, problem.join(y, rates), N_VGetArrayPointer(result)));
}

int newton_matrix(double time, double rate_weight, N_Vector y, N_Vector rates, N_Vector, SUNMatrix matrix,
                  void* context, N_Vector, N_Vector, N_Vector) {
  Problem& problem = *static_cast<Problem*>(context);
  const bool succeeded = problem.function.linearize(time, problem.join(y, rates), problem.spare);
  const Dense& slopes = problem.function.slopes();
  const Dense result = elements_of(matrix);
  result.for_each(
      [&](Index i, Index j) { result(i, j) = slopes(j, i) + rate_weight * slopes(result.rows + j, i); });
  return problem.status(succeeded);
}

int sensitivity_residuals(int columns, double time, N_Vector y, N_Vector rates, N_Vector, N_Vector* changes,
                          N_Vector* rate_changes, N_Vector* results, void* context, N_Vector, N_Vector,
                          N_Vector) {
  Problem& problem = *static_cast<Problem*>(context);
  const bool succeeded = problem.function.linearize(time, problem.join(y, rates), problem.spare);
  const Index n = problem.system.states();
  for (Index column = 0; column < columns; ++column) {
    const double* change = problem.join(changes[column], rate_changes[column]);
    const Index argument = column - problem.system.state_columns();
    for (Index i = 0; i < n; ++i) {
      const double* gradient = &problem.function.slopes()(0, i);
      N_VGetArrayPointer(results[column])[i] =
          dot(gradient, change, 2 * n) + (argument < 0 ? 0 : gradient[2 * n + argument]);
    }
  }
  return problem.status(succeeded);
}

const char* solve(const BlockCall& call) try {
  const OdeSystem system(call);
  if (const char* failure = system.validate()) return failure;
  const Operand& initial_rates = call.operands[8];
  if (!is_finite(elements(initial_rates))) return "the initial derivative must be finite";
  const Index n = system.states();
  Problem problem{system,
                  {call, call.operands[5], call.operands[6], 2 * n, n},
                  call.scratch->take(2 * n),
                  call.scratch->take(n)};

  // The state and then each sensitivity, and the same for their derivatives.
  double* const coupled = call.scratch->take(system.size());
  double* const coupled_rates = zeros(*call.scratch, system.size(), 1).data;
  system.initialize(coupled);
  std::copy_n(initial_rates.values, n, coupled_rates);
  SundialsObjects objects;
  std::vector<N_Vector> y;
  std::vector<N_Vector> rates;
  for (Index start = 0; start < system.size(); start += n) {
    y.push_back(objects.view(coupled + start, n));
    rates.push_back(objects.view(coupled_rates + start, n));
  }
  const auto [linear_solver, matrix] = objects.dense_system(y[0]);

  void* solver = IDACreate(objects.context());
  const std::unique_ptr<void*, decltype(&IDAFree)> owner(&solver, IDAFree);
  const auto columns = static_cast<int>(y.size() - 1);
  // Each returns 0 on success. The sensitivities of algebraic states jump to consistent values in the first
  // step, so they take no part in the control of its error.
  if (!solver || IDASetErrFile(solver, nullptr) ||
      IDAInit(solver, residuals, system.initial_time(), y[0], rates[0]) || IDASetUserData(solver, &problem) ||
      IDASStolerances(solver, system.relative_tolerance(), system.absolute_tolerance()) ||
      IDASetMaxNumSteps(solver, system.most_steps()) || IDASetLinearSolver(solver, linear_solver, matrix) ||
      IDASetJacFn(solver, newton_matrix) ||
      (columns > 0 && (IDASensInit(solver, columns, IDA_STAGGERED, sensitivity_residuals, &y[1], &rates[1]) ||
                       IDASensEEtolerances(solver)))) {
    return not_started;
  }

  double reached = system.initial_time();
  Index index = 0;
  for (const double time : system.times()) {
    if (time != reached) {
      int status = system.stops_at_times() ? IDASetStopTime(solver, time) : IDA_SUCCESS;
      if (status >= 0) status = IDASolve(solver, time, &reached, y[0], rates[0], IDA_NORMAL);
      if (status >= 0 && columns > 0) status = IDAGetSens(solver, &reached, &y[1]);
      if (problem.has_failed) return callback_failed;
      if (status < 0) return status == IDA_TOO_MUCH_WORK ? too_many_steps : step_control_failed;
    }
    if (const char* failure = system.record(index++, coupled)) return failure;
  }
  return nullptr;
} catch (const std::bad_alloc&) {
  return not_started;
}

}  // namespace

const BlockFunction dae{2, solve, OdeSystem::add_adjoints};

}  // namespace jrjc::native
