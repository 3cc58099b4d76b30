// Roots of a system of equations, differentiated by the implicit function theorem. The operands are the root,
// the guess, the arguments, the constants and the controls: a tolerance on the step, one on the residuals,
// and the most steps.

#include <algorithm>
#include <cmath>
#include <limits>
#include <new>
#include <unsupported/Eigen/NonLinearOptimization>

#include "stdlib/native/blocks.h"
#include "stdlib/native/solvers.h"

namespace jrjc::native {
namespace {

struct NewtonSettings {
  /// Convergence is quadratic, so a relative step this small leaves an error at the level of rounding. The
  /// root is then a smooth function of the arguments, as gradient-based samplers need.
  double last_step = 1e-8;
  /// A relative step this small is rounding error, and the residuals can fall no further whatever their
  /// scale.
  double rounding = 1e-14;
  /// The longest first step, over the length of the guess. It is KINSOL's, which Stan uses.
  double reach = 1000;
  /// Armijo's share of the promised decrease, and how often a step is halved in search of it.
  double sufficient_decrease = 1e-4;
  int most_halvings = 50;
};
constexpr NewtonSettings newton;

constexpr const char* no_root = "the solver found no root within its tolerance; try another guess";
constexpr const char* out_of_steps = "the solver found no root within max_num_steps";

struct Equations {
  explicit Equations(const BlockCall& call)
      : root(call.operands[0]),
        guess(call.operands[1]),
        arguments(call.operands[2]),
        controls(call.operands[4].values),
        size(count(guess)),
        function(call, arguments, call.operands[3], size, size) {}

  [[nodiscard]] const char* validate() const {
    if (size == 0) return "the guess has no elements";
    if (!is_finite(elements(guess))) return "the guess must be finite";
    if (!(controls[0] >= 0 && controls[1] >= 0)) return "the tolerances must not be negative";
    return controls[2] >= 1 ? nullptr : "max_num_steps must be positive";
  }

  /// As `function.linearize` left it.
  [[nodiscard]] Dense jacobian() const { return function.slopes().row_range(0, size).transposed(); }

  /// Replaces `b` by its solution with `matrix`, which is the Jacobian or its transpose.
  void divide(const Dense& matrix, const LuFactors& factors, double* b) const {
    if (size == 1) {
      b[0] /= matrix(0, 0);
      return;
    }
    copy(factors.square(), matrix);
    factors.factor();
    factors.solve(column_major(b, size, 1));
  }

  const Operand& root;
  const Operand& guess;
  const Operand& arguments;
  const double* controls;
  Index size;
  BoundFunction function;
};

/// Newton's method with a backtracking line search (Dennis and Schnabel 1983, chapter 6).
const char* solve_by_newton(const BlockCall& call) {
  const Equations equations(call);
  if (const char* failure = equations.validate()) return failure;
  const Index n = equations.size;
  const Dense space = zeros(*call.scratch, n, n + 4);
  const LuFactors factors{space.block(0, 3, n, n + 1)};
  double* const x = equations.root.values;
  double* const residuals = &space(0, 0);
  double* const step = &space(0, 1);
  double* const trial = &space(0, 2);
  std::copy_n(equations.guess.values, n, x);
  if (!equations.function.linearize(0, x, residuals)) return callback_failed;
  double longest = std::max(newton.reach * std::sqrt(dot(x, x, n)), static_cast<double>(n));
  const auto is_within_tolerance = [&] {
    return std::all_of(residuals, residuals + n,
                       [&](double r) { return std::abs(r) <= equations.controls[1]; });
  };

  for (double steps = 0; steps < equations.controls[2]; ++steps) {
    const double squares = dot(residuals, residuals, n);
    if (squares == 0) return nullptr;
    const bool is_acceptable = is_within_tolerance();
    std::copy_n(residuals, n, step);
    equations.divide(equations.jacobian(), factors, step);
    const double length = std::sqrt(dot(step, step, n));
    if (!std::isfinite(length)) return is_acceptable ? nullptr : no_root;
    const double small = is_acceptable ? newton.last_step : newton.rounding;
    if (std::equal(step, step + n, x,
                   [&](double d, double at) { return std::abs(d) <= small * std::abs(at); })) {
      for (Index i = 0; i < n; ++i) x[i] -= step[i];
      return nullptr;
    }

    double share = std::min(1.0, longest / length);
    if (share < 1) longest *= 2;
    for (int halvings = 0;; ++halvings, share /= 2) {
      for (Index i = 0; i < n; ++i) trial[i] = x[i] - share * step[i];
      if (!equations.function.linearize(0, trial, residuals)) return callback_failed;
      const double reached = dot(residuals, residuals, n);
      if (reached < squares && reached <= (1 - 2 * newton.sufficient_decrease * share) * squares) break;
      if (is_acceptable) return nullptr;
      if (halvings == newton.most_halvings) return no_root;
    }
    std::copy_n(trial, n, x);
  }
  return is_within_tolerance() ? nullptr : out_of_steps;
}

/// The system as Eigen's port of MINPACK calls it. A negative result stops the solver.
struct HybridSystem {
  const Equations& equations;
  double* spare;

  int operator()(const Eigen::VectorXd& x, Eigen::VectorXd& residuals) const {
    return equations.function.evaluate(0, x.data(), residuals.data()) ? 0 : -1;
  }

  int df(const Eigen::VectorXd& x, Eigen::MatrixXd& jacobian) const {
    if (!equations.function.linearize(0, x.data(), spare)) return -1;
    copy(column_major(jacobian.data(), equations.size, equations.size), equations.jacobian());
    return 0;
  }
};

const char* solve_by_powell(const BlockCall& call) try {
  const Equations equations(call);
  if (const char* failure = equations.validate()) return failure;
  HybridSystem system{equations, call.scratch->take(equations.size)};
  Eigen::HybridNonLinearSolver<HybridSystem> solver(system);
  solver.parameters.xtol = equations.controls[0];
  solver.parameters.maxfev =
      static_cast<Index>(std::min<double>(equations.controls[2], std::numeric_limits<int>::max()));
  Eigen::VectorXd x = Eigen::Map<Eigen::VectorXd>(equations.guess.values, equations.size);
  if (solver.solve(x) == Eigen::HybridNonLinearSolverSpace::UserAsked) return callback_failed;
  if (solver.nfev >= solver.parameters.maxfev) return out_of_steps;
  std::copy_n(x.data(), equations.size, equations.root.values);
  return solver.fvec.allFinite() && solver.fvec.norm() <= equations.controls[1] ? nullptr : no_root;
} catch (const std::bad_alloc&) {
  return not_started;
}

void add_adjoints(const BlockCall& call) {
  const Equations equations(call);
  double* const adjoints = equations.arguments.adjoints;
  if (adjoints == nullptr) return;
  const Index n = equations.size;
  const Dense space = zeros(*call.scratch, n, n + 4);
  double* const weights = &space(0, 0);
  for (Index i = 0; i < n; ++i) weights[i] = -equations.root.adjoints[i];
  if (dot(weights, weights, n) == 0) return;
  const double* const x = equations.root.values;
  const bool succeeded = equations.function.linearize(0, x, &space(0, 1));
  equations.divide(equations.jacobian().transposed(), {space.block(0, 3, n, n + 1)}, weights);
  // A failure here cannot reject the point, but it must not leave a gradient that looks right.
  if (!succeeded || !equations.function.pull_back(0, x, &space(0, 1), weights, &space(0, 2), adjoints))
    std::fill_n(adjoints, count(equations.arguments), std::numeric_limits<double>::quiet_NaN());
}

}  // namespace

const BlockFunction solve_newton{1, solve_by_newton, add_adjoints};
const BlockFunction solve_powell{1, solve_by_powell, add_adjoints};

}  // namespace jrjc::native
