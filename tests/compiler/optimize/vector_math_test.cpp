#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "support/random.h"
#include "tests/support/programs.h"

namespace jrjc::testing {
namespace {

using Limits = std::numeric_limits<double>;

std::vector<double> arguments() {
  std::vector<double> values = {0,
                                Limits::denorm_min(),
                                Limits::min(),
                                Limits::max(),
                                Limits::infinity(),
                                1,
                                709.78,
                                709.79,
                                745.1,
                                745.2,
                                1e-17,
                                1 - 0x1p-53,
                                1 + 0x1p-52,
                                Limits::quiet_NaN()};
  Random random(1, 0);
  for (int draw = 0; draw < 3000; ++draw) {
    values.push_back(2 * random.uniform());
    values.push_back(750 * random.uniform());
    values.push_back(std::exp(1450 * random.uniform() - 745));
  }
  for (std::size_t i = values.size(); i-- > 0;) values.push_back(-values[i]);
  return values;
}

/// In units of the last place.
double error_of(double found, long double exact) {
  const auto rounded = static_cast<double>(exact);
  if (found == rounded || (std::isnan(found) && std::isnan(rounded))) return 0;
  const double unit = std::nextafter(std::abs(rounded), Limits::infinity()) - std::abs(rounded);
  const auto error = static_cast<double>(std::abs(found - exact) / unit);
  return std::isnan(error) ? Limits::infinity() : error;
}

/// With more where a logarithm is small, and its table's terms cancel.
std::vector<double> arguments_of_logarithms() {
  std::vector<double> values = arguments();
  Random random(4, 0);
  for (int draw = 0; draw < 20'000; ++draw) {
    const double near_zero = 0.03 * random.normal();
    values.insert(values.end(), {near_zero, 1 + near_zero});
  }
  return values;
}

TEST_CASE("vector exponentials and logarithms are within two units in the last place") {
  const std::vector<double> x = arguments_of_logarithms();
  using Exact = long double (*)(long double);
  for (const auto& [name, exact] : std::vector<std::pair<std::string, Exact>>{
           {"exp", expl}, {"expm1", expm1l}, {"log", logl}, {"log1p", log1pl}}) {
    const std::string text =
        fmt::format("parameters {{ vector[{0}] x; }} transformed parameters {{ vector[{0}] y = {1}(x); }}",
                    x.size(), name);
    std::vector<double> draw(2 * x.size());
    REQUIRE(evaluator_of(text, {.gradient = false})->write_draw(x, nullptr, draw));
    std::pair<double, double> worst;
    for (std::size_t i = 0; i < x.size(); ++i) {
      if (const double error = error_of(draw[x.size() + i], exact(x[i])); error > worst.first)
        worst = {error, x[i]};
    }
    CHECK_MESSAGE(worst.first <= 2, fmt::format("{}({})", name, worst.second));
  }
}

TEST_CASE("scalar exponentials and logarithms are within two units in the last place") {
  const std::vector<double> values = arguments_of_logarithms();
  using Exact = long double (*)(long double);
  for (const auto& [name, exact] :
       std::vector<std::pair<std::string, Exact>>{{"exp", expl}, {"log", logl}, {"log1p", log1pl}}) {
    // The derivative in the second is the function's value, also where the density is not finite.
    const auto model = evaluator_of(
        fmt::format("parameters {{ real x, y; }} model {{ target += y * {}(x); }}", name), {.draws = false});
    std::pair<double, double> worst;
    for (const double x : values) {
      std::vector<double> gradient(2);
      model->log_density_gradient(std::vector{x, 1.0}, gradient);
      if (const double error = error_of(gradient[1], exact(x)); error > worst.first) worst = {error, x};
    }
    CHECK_MESSAGE(worst.first <= 2, fmt::format("{}({})", name, worst.second));
  }
}

TEST_CASE("the vector reciprocals of derivatives are within one unit in the last place") {
  const std::vector<double> x = arguments();
  std::vector<double> gradient(x.size());
  std::vector<double> point = x;
  // Arguments that are not positive would leave no gradient.
  std::ranges::replace_if(point, [](double value) { return !(value > 0); }, 1);
  evaluator_of(fmt::format("parameters {{ vector[{}] x; }} model {{ target += log(x); }}", x.size()),
               {.draws = false})
      ->log_density_gradient(point, gradient);
  std::pair<double, double> worst;
  for (std::size_t i = 0; i < x.size(); ++i)
    worst = std::max(worst, {error_of(gradient[i], 1.0L / point[i]), point[i]});
  CHECK_MESSAGE(worst.first <= 1, fmt::format("{} at {}", worst.first, worst.second));
}

TEST_CASE("a sum of logarithms keeps extreme arguments, and rejects negative ones") {
  constexpr std::size_t size = 603;
  const auto model = evaluator_of(
      fmt::format("parameters {{ vector[{}] x; }} model {{ target += log(x); }}", size), {.draws = false});
  for (const double extreme : {1.0, 1e-70, 1e70, 1e-320, 1e308}) {
    std::vector<double> x(size, 0.7);
    std::fill_n(x.begin() + 300, 40, extreme);
    CHECK(model->log_density(x) ==
          doctest::Approx((size - 40) * std::log(0.7) + 40 * std::log(extreme)).epsilon(1e-14));
    x[size - 1] = x[size - 2] = -1;
    CHECK(model->log_density(x) == -Limits::infinity());
  }
}

/// Angles of every size, with the doubles around multiples of pi / 2, where the reduction cancels.
std::vector<double> angles() {
  std::vector<double> values = arguments();
  Random random(2, 0);
  for (int draw = 0; draw < 3000; ++draw) {
    const double size = std::exp2(40 * random.uniform());
    const auto multiple = static_cast<double>(std::floor(size) * std::numbers::pi_v<long double> / 2);
    values.insert(values.end(), {size, -size, multiple, std::nextafter(multiple, 0)});
  }
  // These come especially close.
  values.insert(values.end(), {0x1.6c6cbc45dc8dep+5, 0x1.b951f1572eba5p+23});
  return values;
}

TEST_CASE("vector sines and cosines are within one unit in the last place") {
  const std::vector<double> x = angles();
  const std::string text = fmt::format(
      "parameters {{ vector[{0}] x; }} transformed parameters {{ vector[{0}] s; vector[{0}] c;"
      "for (n in 1:{0}) {{ s[n] = sin(x[n]); c[n] = cos(x[n]); }} }}",
      x.size());
  std::vector<double> draw(3 * x.size());
  REQUIRE(evaluator_of(text, {.gradient = false})->write_draw(x, nullptr, draw));
  std::pair<double, double> worst;
  for (std::size_t i = 0; i < x.size(); ++i) {
    const double sine = draw[x.size() + i];
    const double error = std::max(error_of(sine, sinl(x[i])), error_of(draw[2 * x.size() + i], cosl(x[i])));
    if (error > worst.first) worst = {error, x[i]};
    if (x[i] == 0) CHECK(std::signbit(sine) == std::signbit(x[i]));
  }
  CHECK_MESSAGE(worst.first <= 1, fmt::format("{} at {}", worst.first, worst.second));
}

TEST_CASE("a sine and a cosine of one angle may be in different branches") {
  std::vector<double> x = angles();
  std::erase_if(x, [](double value) { return !std::isfinite(value); });
  const auto model = evaluator_of(
      fmt::format(
          "parameters {{ vector[{}] x; }} model {{ for (a in x) {{"
          "if (a > 1) target += sin(a); else if (a > -1) target += 2 * cos(a); target += cos(a); }} }}",
          x.size()),
      {.draws = false});
  std::vector<double> gradient(x.size());
  const double found = model->log_density_gradient(x, gradient);
  double sum = 0;
  double worst = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    const double a = x[i];
    sum += (a > 1 ? std::sin(a) : a > -1 ? 2 * std::cos(a) : 0) + std::cos(a);
    const double slope = (a > 1 ? std::cos(a) : a > -1 ? -2 * std::sin(a) : 0) - std::sin(a);
    worst = std::max(worst, std::abs(gradient[i] - slope));
  }
  CHECK(found == doctest::Approx(sum).epsilon(1e-11));
  CHECK(worst < 2e-15);
}

TEST_CASE("the error functions and arc tangents of parameters keep their digits") {
  std::vector<double> x = arguments();
  Random random(3, 0);
  for (int draw = 0; draw < 3000; ++draw) x.push_back(56 * random.uniform() - 28);
  const std::size_t count = x.size();
  struct Case {
    const char* expression;
    long double (*exact)(long double, long double);
    double units;
  };
  for (const Case& tested : {Case{"erf(a)", [](long double a, long double) { return erfl(a); }, 8},
                             {"erfc(a)", [](long double a, long double) { return erfcl(a); }, 16},
                             {"atan(a)", [](long double a, long double) { return atanl(a); }, 3},
                             {"atan2(a, b)", atan2l, 3}}) {
    // Each argument meets its neighbour, and then itself or its negative.
    for (const std::size_t shift : {std::size_t{1}, std::size_t{0}, count - 3001}) {
      const std::string text = fmt::format(
          "parameters {{ vector[{0}] x, z; }} transformed parameters {{ vector[{0}] y;"
          "for (n in 1:{0}) {{ real a = x[n]; real b = z[n]; y[n] = {1}; }} }}",
          count, tested.expression);
      std::vector<double> point = x;
      for (std::size_t i = 0; i < count; ++i)
        point.push_back(x[shift > 1 ? (shift + count - i) % count : (i + shift) % count]);
      std::vector<double> draw(3 * count);
      REQUIRE(evaluator_of(text, {.gradient = false})->write_draw(point, nullptr, draw));
      std::pair<double, double> worst;
      for (std::size_t i = 0; i < count; ++i) {
        const long double exact = tested.exact(x[i], point[count + i]);
        worst = std::max(worst, {error_of(draw[2 * count + i], exact), x[i]});
        if (x[i] == 0) CHECK(std::signbit(draw[2 * count + i]) == std::signbit(exact));
      }
      CHECK_MESSAGE(worst.first <= tested.units, fmt::format("{} at {}", tested.expression, worst.second));
    }
  }
}

TEST_CASE("the slope of digamma is the sum of inverse squares") {
  std::vector<double> x;
  for (double value = 1e-6; value < 1e4; value *= 1.3) x.push_back(value);
  std::vector<double> gradient(x.size());
  evaluator_of(fmt::format("parameters {{ vector[{}] x; }} model {{ target += digamma(x); }}", x.size()),
               {.draws = false})
      ->log_density_gradient(x, gradient);
  for (std::size_t i = 0; i < x.size(); ++i) {
    constexpr int terms = 10000;
    // The Euler-Maclaurin formula gives the rest of the series.
    const long double start = x[i] + (terms - 0.5L);
    long double sum = 1 / start - 1 / (12 * start * start * start);
    for (int term = terms; term-- > 0;) sum += 1 / ((x[i] + term * 1.0L) * (x[i] + term * 1.0L));
    CHECK(std::abs(gradient[i] / sum - 1) < 2e-15);
  }
}

TEST_CASE("a sum of logarithms survives terms of every size") {
  std::vector<double> x = arguments();
  std::erase_if(x, [](double value) { return !(value > 0 && std::isfinite(value)); });
  const auto model =
      evaluator_of(fmt::format("parameters {{ vector[{}] x; }} model {{ target += log(x); }}", x.size()),
                   {.draws = false});
  long double exact = 0;
  for (const double value : x) exact += logl(value);
  CHECK(model->log_density(x) == doctest::Approx(static_cast<double>(exact)).epsilon(1e-13));
  x[100] = x[101] = -1;
  CHECK(!std::isfinite(model->log_density(x)));
}

TEST_CASE("a single log probability near zero keeps its digits") {
  const auto model =
      evaluator_of("parameters { real x; } model { 1 ~ bernoulli_logit(x); }", {.draws = false});
  for (const double x : {25.0, 40.0, 700.0})
    CHECK(error_of(model->log_density({&x, 1}), -log1pl(expl(-x))) <= 4);
}

TEST_CASE("the logarithm of a complement keeps its digits") {
  const auto complement =
      evaluator_of("parameters { real x; } model { target += log1m_exp(x); }", {.draws = false});
  const auto normal =
      evaluator_of("parameters { real x; } model { target += std_normal_lcdf(x); }", {.draws = false});
  for (int step = 0; step < 400; ++step) {
    const double x = -1e-3 * std::pow(1.034, step);
    CAPTURE(x);
    CHECK(error_of(complement->log_density({&x, 1}), x > -1 ? logl(-expm1l(x)) : log1pl(-expl(x))) <= 4);
    // Its square is exact.
    const double z = step / 16.0;
    CHECK(error_of(normal->log_density({&z, 1}), log1pl(-erfcl(z / sqrtl(2)) / 2)) <= 16);
  }
}

}  // namespace
}  // namespace jrjc::testing
