// What every kernel must do.
#include <numbers>

#include "jrjc/error.h"
#include "tests/kernels/densities.h"

namespace jrjc::test {
namespace {

constexpr std::array all_kinds{KernelKind::Auto, KernelKind::Nuts, KernelKind::RandomWalk, KernelKind::Window,
                               KernelKind::Gibbs};

/// The logarithm of an exponential variable, and a normal around it whose density steps up fourfold there.
Formula skewed_with_step() {
  Formula density(3, [](const double* x, double* gradient) {
    gradient[0] = 1 - std::exp(x[0]) + x[1] - x[0];
    gradient[1] = x[0] - x[1];
    gradient[2] = -x[2];
    return x[0] - std::exp(x[0]) - std::pow(x[1] - x[0], 2) / 2 - x[2] * x[2] / 2 +
           (x[2] > 0 ? std::log(4.0) : 0);
  });
  density.suspect = true;
  return density;
}

TEST_CASE("every kernel finds known moments and counts its evaluations") {
  for (const KernelKind kind : all_kinds) {
    CAPTURE(to_string(kind));
    Formula density = skewed_with_step();
    const Run run(density, {.kind = kind}, 1000, 30000);
    run.check_mean([](const double* x) { return std::exp(x[0]); }, 1);
    run.check_mean([](const double* x) { return x[1]; }, -std::numbers::egamma);
    run.check_mean([](const double* x) { return std::pow(x[1] - x[0], 2); }, 1);
    run.check_mean([](const double* x) { return x[2] > 0; }, 0.8);
    constexpr int starts = 8;
    CHECK(run.evaluations + starts == density.evaluations);
  }
}

TEST_CASE("every kernel learns scales that are far from one") {
  for (const KernelKind kind : all_kinds) {
    CAPTURE(to_string(kind));
    Formula density = correlated_normal({1e-15, 1, 1e6}, 0.3);
    const Run run(density, {.kind = kind}, 1000, 8000);
    run.check_mean([](const double* x) { return std::pow(x[0] / 1e-15, 2); }, 1);
    run.check_mean([](const double* x) { return std::pow(x[2] / 1e6, 2); }, 1);
  }
}

TEST_CASE("every kernel stays within the support") {
  for (const KernelKind kind : all_kinds) {
    CAPTURE(to_string(kind));
    Formula density(1, [](const double* x, double* gradient) {
      gradient[0] = -x[0];
      return x[0] < 0 ? -infinity : -x[0] * x[0] / 2;
    });
    Run(density, {.kind = kind}, 500, 10000)
        .check_mean([](const double* x) { return x[0]; }, std::sqrt(2 / std::numbers::pi));
  }
}

TEST_CASE("a kernel that is saved and loaded at every step draws what an unbroken one does") {
  for (const KernelKind kind : all_kinds) {
    CAPTURE(to_string(kind));
    Formula density = skewed_with_step();
    constexpr int warm_up = 200;
    const Run unbroken(density, {.kind = kind}, warm_up, 20);

    Random random(1, 1);
    State state = find_start(density, random, needs({.kind = kind}).gradient);
    auto kernel = make_kernel(density, {.kind = kind});
    for (int i = 0; i < warm_up + 20; ++i) {
      Archive saved;
      saved(*kernel, state, random);
      kernel = make_kernel(density, {.kind = kind});
      state = {};
      random = Random(1, 1);
      Archive loaded(saved.bytes());
      loaded(*kernel, state, random);
      REQUIRE(loaded.exhausted());

      if (i == warm_up) kernel->end_warm_up();
      if (i < warm_up) {
        kernel->warm_up(state, random, static_cast<double>(i) / warm_up);
      } else {
        kernel->step(state, random);
      }
    }
    CHECK(state.point == unbroken.points.back());
  }
}

TEST_CASE("a state that is cut short or of another dimension is refused") {
  Formula density = correlated_normal({1, 1}, 0);
  Formula larger = correlated_normal({1, 1, 1}, 0);
  Archive saved;
  make_kernel(density, {})->transfer(saved);
  Archive cut(std::string_view(saved.bytes()).substr(0, saved.bytes().size() - 1));
  CHECK_THROWS_AS(make_kernel(density, {})->transfer(cut), InputError);
  Archive whole(saved.bytes());
  CHECK_THROWS_AS(make_kernel(larger, {})->transfer(whole), InputError);
}

TEST_CASE("kernels work with no dimensions, with any length of warm-up, and from a replaced point") {
  for (const KernelKind kind : all_kinds) {
    CAPTURE(to_string(kind));
    Formula empty(0, [](const double*, double*) { return -1.5; });
    CHECK(Run(empty, {.kind = kind}, 30, 3).evaluations == 0);

    Formula density = correlated_normal({1, 1}, 0);
    for (const int warm_up : {0, 1, 11, 40}) {
      Run(density, {.kind = kind}, warm_up, 6000)
          .check_mean([](const double* x) { return x[0] * x[0]; }, 1, 20);
    }

    // One step from an exact draw is an exact draw.
    const auto kernel = make_kernel(density, {.kind = kind});
    Random random(2, 1);
    State state;
    double squares = 0;
    for (int i = 0; i < 5000; ++i) {
      const std::vector point{random.normal(), random.normal()};
      state.move_to(point, density.log_density(point));
      kernel->step(state, random);
      squares += -state.log_density;
    }
    CHECK(squares / 5000 == doctest::Approx(1).epsilon(0.03));
  }
}

TEST_CASE("settings are parsed and checked") {
  CHECK(parse_kernel_kind("rw") == KernelKind::RandomWalk);
  CHECK(parse_metric_kind("dense_e") == MetricKind::Dense);
  CHECK_THROWS_AS(parse_kernel_kind("hmc"), InputError);
  CHECK_THROWS_WITH(validate({.target_accept = 1}), "--target-accept is 1, but must be between 0 and 1");
  CHECK(describe({}) != describe({.max_depth = 11}));
}

TEST_CASE("a start is searched for, and a failure is explained once") {
  Random random(1, 1);
  Formula distant(1, [](const double* x, double*) { return x[0] > 4 ? -x[0] : -infinity; });
  CHECK(find_start(distant, random, false).point[0] > 4);
  CHECK_THROWS_WITH(find_start(distant, random, false, [](std::span<double> x) { x[0] = 1; }),
                    "model.stan:3:5: x is 1.000000\nThe chain cannot start at the values given by --init.");
  Formula never(1, [](const double*, double*) { return -infinity; });
  CHECK_THROWS_WITH(find_start(never, random, true), doctest::Contains("rejects all 360 random points"));
}

}  // namespace
}  // namespace jrjc::test
