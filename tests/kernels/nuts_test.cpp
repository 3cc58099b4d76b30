#include "runtime/kernels/nuts.h"

#include "tests/kernels/densities.h"

namespace jrjc::test {
namespace {

TEST_CASE("the automatic metric is the cheapest that fits") {
  struct Case {
    std::size_t dimension;
    double correlation;
    MetricKind expected;
  };
  for (const auto [dimension, correlation, expected] :
       {Case{20, 0, MetricKind::Diagonal}, Case{2, 0.99999, MetricKind::Dense},
        Case{150, 0.5, MetricKind::LowRank}}) {
    CAPTURE(dimension);
    Formula density = correlated_normal(std::vector<double>(dimension, 3), correlation);
    const Run run(density, {}, 600, 1000);
    CHECK(run.tuning.metric == expected);
    CHECK(run.mean_over_steps(&StepInfo::leapfrog_steps) < 16);
    CHECK(run.mean_over_steps(&StepInfo::acceptance) == doctest::Approx(0.8).epsilon(0.04));
    run.check_mean([](const double* x) { return x[0] * x[1] / 9; }, correlation);
  }
}

TEST_CASE("a metric that is asked for is used") {
  for (const MetricKind kind :
       {MetricKind::Unit, MetricKind::Diagonal, MetricKind::LowRank, MetricKind::Dense}) {
    Formula density = correlated_normal({1, 2, 3}, 0.8);
    const Run run(density, {.metric = kind}, 500, 3000);
    CHECK(run.tuning.metric == kind);
    if (kind == MetricKind::Dense) CHECK(run.tuning.variances[2] == doctest::Approx(9).epsilon(1e-3));
    run.check_mean([](const double* x) { return x[0] * x[2]; }, 2.4);
  }
}

TEST_CASE("one transition serves changing dimensions, and reports divergence and depth") {
  Nuts nuts;
  Random random(1, 1);
  for (const std::size_t dimension : {3U, 40U, 1U}) {
    Formula density = correlated_normal(std::vector<double>(dimension, 1), 0);
    const Metric metric{.scales = std::vector<double>(dimension, 1)};
    State state = find_start(density, random, false);
    const double step_size = nuts.find_step_size(density, metric, 1e-6, state, random);
    CHECK(step_size > 0.1);
    CHECK(nuts.transition(density, metric, 1000, 10, state, random).divergent);
    const StepInfo deep = nuts.transition(density, metric, 1e-6, 4, state, random);
    CHECK(deep.reached_max_depth);
    CHECK(deep.leapfrog_steps == 15);
    CHECK(state.log_density == density.log_density(state.point));
  }
}

TEST_CASE("coarse steps, whose states have very unequal weights, keep the target") {
  Formula density(1, [](const double* x, double* gradient) {
    gradient[0] = 1 - std::exp(x[0]);
    return x[0] - std::exp(x[0]);
  });
  const Run run(density, {.step_size = 0.9}, 0, 200000);
  run.check_mean([](const double* x) { return std::exp(x[0]); }, 1);
  run.check_mean([](const double* x) { return x[0] < -2; }, -std::expm1(-std::exp(-2.0)));
}

TEST_CASE("auto tells steps from kinks") {
  // A staircase with no gradient, a Laplace density, and a normal.
  Formula density(3, [](const double* x, double* gradient) {
    gradient[0] = 0;
    gradient[1] = x[1] > 0 ? -1 : 1;
    gradient[2] = -x[2];
    return -std::floor(std::abs(x[0])) - std::abs(x[1]) - x[2] * x[2] / 2;
  });
  density.suspect = true;
  const Run run(density, {}, 500, 4000);
  CHECK(run.tuning.stepped_coordinates == std::vector<std::size_t>{0});
  run.check_mean([](const double* x) { return std::abs(x[0]) < 1; }, -std::expm1(-1.0), 1000);
  run.check_mean([](const double* x) { return std::abs(x[1]); }, 1);
}

}  // namespace
}  // namespace jrjc::test
