// Programs long enough that their machine code is made in parts.

#include <doctest/doctest.h>

#include <cmath>

#include "tests/support/programs.h"

namespace jrjc::testing {
namespace {

std::string numbered(std::string_view statement, int count) {
  std::string text;
  for (int number = 1; number <= count; ++number) text += fmt::format(fmt::runtime(statement), number);
  return text;
}

TEST_CASE("values, adjoints and rejections pass along a long model block") {
  constexpr int count = 600;
  const auto model = evaluator_of("parameters { real b; } model { real s = b;" +
                                      numbered("s = 0.5 * s + sin(b + {0}); target += -square(s);", count) +
                                      "if (b > 1) reject(\"too large\"); }",
                                  {.draws = false});
  for (const double b : {0.3, -2.0}) {
    double s = b;
    double slope = 1;
    double value = 0;
    double derivative = 0;
    for (int number = 1; number <= count; ++number) {
      s = 0.5 * s + std::sin(b + number);
      slope = 0.5 * slope + std::cos(b + number);
      value -= s * s;
      derivative -= 2 * s * slope;
    }
    const std::vector<double> point = {b};
    std::vector<double> gradient(1);
    CHECK(model->log_density(point) == doctest::Approx(value).epsilon(1e-12));
    CHECK(model->log_density_gradient(point, gradient) == doctest::Approx(value).epsilon(1e-12));
    CHECK(gradient[0] == doctest::Approx(derivative).epsilon(1e-10));
    CHECK(!std::isfinite(model->log_density(std::vector{2.0})));
  }
}

TEST_CASE("a vectorised loop keeps its sums across a long body") {
  constexpr int count = 150;
  constexpr int rows = 23;
  const auto model =
      evaluator_of(fmt::format("parameters {{ vector[{0}] x; }} model {{ for (n in 1:{0}) {{", rows) +
                       numbered("target += log(1 + exp(x[n] / {0}));", count) + "} }",
                   {.draws = false});
  std::vector<double> x(rows);
  std::vector<double> gradient(rows);
  for (std::size_t n = 0; n < rows; ++n) x[n] = static_cast<double>(n) - 10.5;
  const double found = model->log_density_gradient(x, gradient);
  double value = 0;
  for (std::size_t n = 0; n < rows; ++n) {
    double derivative = 0;
    for (int number = 1; number <= count; ++number) {
      value += std::log1p(std::exp(x[n] / number));
      derivative += 1 / (1 + std::exp(-x[n] / number)) / number;
    }
    CHECK(gradient[n] == doctest::Approx(derivative).epsilon(1e-12));
  }
  CHECK(found == doctest::Approx(value).epsilon(1e-12));
}

}  // namespace
}  // namespace jrjc::testing
