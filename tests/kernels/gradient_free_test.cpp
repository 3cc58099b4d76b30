#include <numbers>

#include "tests/kernels/densities.h"

namespace jrjc::test {
namespace {

TEST_CASE("the random walk learns a narrow ridge") {
  Formula density = correlated_normal({1, 10, 0.1, 5}, 0.99);
  const Run run(density, {.kind = KernelKind::RandomWalk}, 1500, 20000);
  CHECK(run.mean_over_steps(&StepInfo::acceptance) == doctest::Approx(0.3).epsilon(0.04));
  run.check_mean([](const double* x) { return x[0]; }, 0, 1000);
  run.check_mean([](const double* x) { return x[0] * x[1]; }, 9.9);
}

TEST_CASE("a window that is clipped at a bound keeps the mass there") {
  Formula beta(1, [](const double* x, double*) { return x[0] - 7 * std::log1p(std::exp(x[0])); });
  beta.lower_bound = 2;
  beta.upper_bound = 3;
  Run(beta, {.kind = KernelKind::Window, .width = 0.3}, 100, 40000)
      .check_mean([](const double* x) { return 1 / (1 + std::exp(-x[0])); }, 1.0 / 7);

  for (const bool is_lower : {true, false}) {
    Formula exponential(1, [](const double* x, double*) { return x[0] - std::exp(x[0]); });
    (is_lower ? exponential.lower_bound : exponential.upper_bound) = 5;
    Run(exponential, {.kind = KernelKind::Window, .width = 2}, 100, 40000)
        .check_mean([](const double* x) { return std::exp(x[0]); }, 1);
  }
}

TEST_CASE("ARMS draws a log-concave conditional afresh in few evaluations") {
  Formula density = correlated_normal({1e-3}, 0);
  const Run run(density, {.kind = KernelKind::Gibbs}, 200, 10000);
  run.check_mean([](const double* x) { return x[0] * x[0]; }, 1e-6, 8000);
  CHECK(run.mean_over_steps(&StepInfo::evaluations) < 8);
}

TEST_CASE("ARMS is right where the conditional is not log-concave") {
  Formula two_modes(1, [](const double* x, double*) {
    return std::log(0.3 * std::exp(-2 * std::pow(x[0] + 2, 2)) + 0.7 * std::exp(-2 * std::pow(x[0] - 2, 2)));
  });
  for (const int warm_up : {0, 500}) {
    const Run run(two_modes, {.kind = KernelKind::Gibbs}, warm_up, 30000);
    run.check_mean([](const double* x) { return x[0] > 0; }, 0.7, 2000);
    run.check_mean([](const double* x) { return x[0] * x[0]; }, 4.25);
  }

  Formula cauchy(1, [](const double* x, double*) { return -std::log1p(x[0] * x[0]); });
  Run(cauchy, {.kind = KernelKind::Gibbs}, 500, 30000)
      .check_mean([](const double* x) { return x[0] > 20; }, std::atan(0.05) / std::numbers::pi, 10000);
}

}  // namespace
}  // namespace jrjc::test
