// The BDF and Adams methods of SUNDIALS. CVODE sees the coupled state as one vector, and its Newton steps use
// the state's own Jacobian for every column: the simultaneous corrector of Maly and Petzold (1996).

#include <cvodes/cvodes.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <new>
#include <numeric>

#include "stdlib/native/blocks.h"
#include "stdlib/native/ode_runge_kutta.h"

namespace jrjc::native {
namespace {

/// An N_Vector in scratch memory. Most of a small system's time would go to the library's own vectors.
struct Vector {
  _generic_N_Vector header;
  Scratch* scratch;
  double* data;
  Index size;
};

Vector& contents(N_Vector x) { return *static_cast<Vector*>(x->content); }
double* data(N_Vector x) { return contents(x).data; }

/// Fills in a vector, matrix or linear solver of SUNDIALS.
template <class Object, class Operations>
void connect(Object& object, void* content, Operations* operations, SUNContext context) {
  object.content = content;
  object.ops = operations;
  object.sunctx = context;
}

N_Vector make_vector(Scratch& scratch, Index size, N_Vector_Ops operations, SUNContext context) {
  void* place = scratch.take((sizeof(Vector) + sizeof(double) - 1) / sizeof(double));
  auto* vector = new (place) Vector{{}, &scratch, scratch.take(size), size};
  connect(vector->header, vector, operations, context);
  return &vector->header;
}

template <class Element>
void assign(N_Vector z, Element element) {
  const Vector& target = contents(z);
  // `z` may be an operand too, but only element for element.
#pragma omp simd
  for (Index i = 0; i < target.size; ++i) target.data[i] = element(i);
}

/// NaN if any element is.
template <class Element>
double largest(N_Vector x, Element element) {
  double result = element(0);
  for (Index i = 1; i < contents(x).size; ++i) {
    const double next = element(i);
    if (next > result || std::isnan(next)) result = next;
  }
  return result;
}

_generic_N_Vector_Ops vector_operations() {
  using V = N_Vector;
  _generic_N_Vector_Ops table{};
  table.nvclone = [](V x) { return make_vector(*contents(x).scratch, contents(x).size, x->ops, x->sunctx); };
  table.nvdestroy = [](V) {};
  table.nvconst = [](double c, V z) { assign(z, [&](Index) { return c; }); };
  table.nvabs = [](V x, V z) { assign(z, [&](Index i) { return std::abs(data(x)[i]); }); };
  table.nvinv = [](V x, V z) { assign(z, [&](Index i) { return 1 / data(x)[i]; }); };
  table.nvscale = [](double c, V x, V z) { assign(z, [&](Index i) { return c * data(x)[i]; }); };
  table.nvaddconst = [](V x, double c, V z) { assign(z, [&](Index i) { return data(x)[i] + c; }); };
  table.nvprod = [](V x, V y, V z) { assign(z, [&](Index i) { return data(x)[i] * data(y)[i]; }); };
  table.nvdiv = [](V x, V y, V z) { assign(z, [&](Index i) { return data(x)[i] / data(y)[i]; }); };
  table.nvlinearsum = [](double a, V x, double b, V y, V z) {
    assign(z, [&](Index i) { return a * data(x)[i] + b * data(y)[i]; });
  };
  table.nvscaleaddmulti = [](int count, double* c, V x, V* y, V* z) {
    for (int k = 0; k < count; ++k) assign(z[k], [&](Index i) { return c[k] * data(x)[i] + data(y[k])[i]; });
    return 0;
  };
  table.nvmin = [](V x) { return -largest(x, [&](Index i) { return -data(x)[i]; }); };
  table.nvmaxnorm = [](V x) { return largest(x, [&](Index i) { return std::abs(data(x)[i]); }); };
  // A mean would let many small sensitivities hide an error in the state.
  table.nvwrmsnorm = [](V x, V w) {
    return largest(x, [&](Index i) { return std::abs(data(x)[i] * data(w)[i]); });
  };
  return table;
}

struct Problem {
  const OdeSystem& system;
  /// Of I - gamma J.
  LuFactors newton;
};

int differentiate(double time, N_Vector coupled, N_Vector rates, void* problem) {
  return static_cast<Problem*>(problem)->system.differentiate(time, data(coupled), data(rates)) ? 0 : -1;
}

int factor_newton_matrix(double time, N_Vector coupled, N_Vector, SUNMatrix, int may_reuse, int* is_current,
                         double gamma, void* context, N_Vector spare, N_Vector, N_Vector) {
  const Problem& problem = *static_cast<Problem*>(context);
  *is_current = may_reuse ? SUNFALSE : SUNTRUE;
  if (!may_reuse && !problem.system.linearize(time, data(coupled), data(spare))) return -1;
  const Dense jacobian = problem.system.jacobian();
  const Dense matrix = problem.newton.square();
  matrix.for_each([&](Index i, Index j) { matrix(i, j) = (i == j ? 1 : 0) - gamma * jacobian(i, j); });
  problem.newton.factor();
  return 0;
}

int solve_newton_step(SUNLinearSolver solver, SUNMatrix, N_Vector x, N_Vector b, double) {
  const Problem& problem = *static_cast<Problem*>(solver->content);
  const Index n = problem.system.states();
  assign(x, [&](Index i) { return data(b)[i]; });
  problem.newton.solve(column_major(data(x), n, contents(x).size / n));
  return 0;
}

const char* describe_failure(int status) {
  switch (status) {
    case CV_TOO_MUCH_WORK: return too_many_steps;
    case CV_RHSFUNC_FAIL:
    case CV_FIRST_RHSFUNC_ERR:
    case CV_LSETUP_FAIL: return callback_failed;
    default: return step_control_failed;
  }
}

/// Advances to `time` without stepping past it. These methods evaluate the rates only at the end of a step,
/// so one step is not allowed to cross the whole interval, at whose ends an input may be off.
int advance_exactly(void* solver, double time, N_Vector coupled, double& reached) {
  const auto advance = [&](double stop) {
    const int status = CVodeSetStopTime(solver, stop);
    return status < 0 ? status : CVode(solver, stop, coupled, &reached, CV_NORMAL);
  };
  double step = 0;
  if (const int status = CVodeGetCurrentStep(solver, &step); status < 0) return status;
  if (step >= time - reached) {
    if (const int status = advance(std::midpoint(reached, time)); status < 0) return status;
  }
  return advance(time);
}

template <int Method>
const char* solve(const BlockCall& call) {
  const OdeSystem system(call);
  if (const char* failure = system.validate()) return failure;
  double* const start = call.scratch->take(system.size());
  system.initialize(start);
  auto [reached, index, problem_so_far] = Method == CV_BDF ? advance_until_stiff(system, *call.scratch, start)
                                                           : OdeProgress{.time = system.initial_time()};
  if (problem_so_far != nullptr || index == std::ssize(system.times())) return problem_so_far;
  Problem problem{system, {zeros(*call.scratch, system.states(), system.states() + 1)}};

  SUNContext context = nullptr;
  if (SUNContext_Create(nullptr, &context) != 0) return not_started;
  const std::unique_ptr<SUNContext, decltype(&SUNContext_Free)> context_owner(&context, SUNContext_Free);

  _generic_N_Vector_Ops operations = vector_operations();
  N_Vector coupled = make_vector(*call.scratch, system.size(), &operations, context);
  std::copy_n(start, system.size(), data(coupled));
  _generic_SUNLinearSolver_Ops solver_operations{};
  solver_operations.gettype = [](SUNLinearSolver) { return SUNLINEARSOLVER_DIRECT; };
  solver_operations.solve = solve_newton_step;
  _generic_SUNLinearSolver linear_solver;
  connect(linear_solver, &problem, &solver_operations, context);
  _generic_SUNMatrix_Ops no_operations{};
  _generic_SUNMatrix unused_matrix;
  connect(unused_matrix, nullptr, &no_operations, context);

  void* solver = CVodeCreate(Method, context);
  const std::unique_ptr<void*, decltype(&CVodeFree)> solver_owner(&solver, CVodeFree);
  // Each returns 0 on success. The limits on failures are Stan's.
  if (!solver || CVodeSetErrFile(solver, nullptr) || CVodeInit(solver, differentiate, reached, coupled) ||
      CVodeSetUserData(solver, &problem) || CVodeSetMaxNumSteps(solver, system.most_steps()) ||
      CVodeSetMaxErrTestFails(solver, 20) || CVodeSetMaxConvFails(solver, 50) ||
      CVodeSStolerances(solver, system.relative_tolerance(), system.absolute_tolerance()) ||
      CVodeSetLinearSolver(solver, &linear_solver, &unused_matrix) ||
      CVodeSetLinSysFn(solver, factor_newton_matrix)) {
    return not_started;
  }

  for (const double time : system.times().subspan(static_cast<std::size_t>(index))) {
    const int status = time == reached           ? CV_SUCCESS
                       : system.stops_at_times() ? advance_exactly(solver, time, coupled, reached)
                                                 : CVode(solver, time, coupled, &reached, CV_NORMAL);
    if (status < 0) return describe_failure(status);
    if (const char* failure = system.record(index++, data(coupled))) return failure;
  }
  return nullptr;
}

}  // namespace

const BlockFunction ode_bdf{2, solve<CV_BDF>, OdeSystem::add_adjoints};
const BlockFunction ode_adams{2, solve<CV_ADAMS>, OdeSystem::add_adjoints};

}  // namespace jrjc::native
