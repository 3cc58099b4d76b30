#include "runtime/evidence/integrate.h"

#include <numbers>

#include "jrjc/error.h"
#include "tests/kernels/densities.h"

namespace jrjc::test {
namespace {

constexpr double pi = std::numbers::pi;

Integral integral_of(const Formula& density, const IntegrationOptions& options = {}) {
  return integrate([&] { return std::make_unique<Formula>(density); }, options);
}

void check_integral(const Formula& density, double exact, double widest,
                    const IntegrationOptions& options = {}) {
  const Integral integral = integral_of(density, options);
  const auto [value, mcse] = integral.log_value;
  CHECK_MESSAGE(std::abs(value - exact) <= 4 * mcse, value, " +- ", mcse, " is not ", exact);
  CHECK(mcse <= widest);
  CHECK(integral.doubt == "");
}

/// The kernel of standard normals, kept in ascending order by rejection.
Formula ordered_normals(std::size_t size) {
  return {size, [=](const double* x, double* gradient) {
            double value = 0;
            for (std::size_t i = 0; i < size; ++i) {
              if (i > 0 && x[i] < x[i - 1]) return -infinity;
              gradient[i] = -x[i];
              value -= x[i] * x[i] / 2;
            }
            return value;
          }};
}

Formula cauchy_kernels(std::size_t size) {
  return {size, [=](const double* x, double* gradient) {
            double value = 0;
            for (std::size_t i = 0; i < size; ++i) {
              gradient[i] = -2 * x[i] / (1 + x[i] * x[i]);
              value -= std::log1p(x[i] * x[i]);
            }
            return value;
          }};
}

TEST_CASE("a support that ends where the density rejects is no reason for doubt") {
  check_integral(ordered_normals(2), std::log(pi), 0.02);
  check_integral(ordered_normals(4), std::log(4 * pi * pi / 24), 0.03);
  const Formula triangle(2, [](const double* x, double* gradient) {
    gradient[0] = gradient[1] = 0;
    return x[1] > -1 && std::abs(x[0]) < 1 - x[1] ? 0 : -infinity;
  });
  check_integral(triangle, std::log(4), 0.02);
}

TEST_CASE("heavy tails") {
  check_integral(cauchy_kernels(1), std::log(pi), 0.02);
  check_integral(cauchy_kernels(6), 6 * std::log(pi), 0.06);
}

TEST_CASE("a density with no coordinates is its own integral") {
  check_integral(Formula(0, [](const double*, double*) { return -3.0; }), -3, 0, {.target_mcse = 0.01});
}

TEST_CASE("an estimate is refined to its target, but not beyond the budget") {
  check_integral(ordered_normals(2), std::log(pi), 0.003, {.target_mcse = 0.003});
  const Integral spent = integral_of(ordered_normals(2), {.length = 200, .target_mcse = 1e-6, .budget = 3});
  CHECK(spent.log_value.mcse > 0.002);
  CHECK(spent.doubt == "");
}

TEST_CASE("an integral depends on its seed and stream, and not on the threads") {
  const auto value = [](std::uint64_t stream, std::size_t threads) {
    const IntegrationOptions options{
        .stream = stream, .threads = threads, .length = 200, .target_mcse = 0.01};
    return integral_of(ordered_normals(2), options).log_value.value;
  };
  CHECK(value(0, 1) == value(0, 3));
  CHECK(value(0, 1) != value(1, 1));
}

TEST_CASE("an infinite integral is doubted") {
  const auto doubt = [](const Formula::Function& function) {
    return integral_of(Formula(1, function), {.kernel = {.max_depth = 6}}).doubt;
  };
  CHECK(doubt([](const double*, double* gradient) { return gradient[0] = 0; }) != "");
  CHECK(doubt([](const double* x, double* gradient) {
          gradient[0] = -x[0] / (1 + x[0] * x[0]);
          return -std::log1p(x[0] * x[0]) / 2;
        }) != "");
  // 1 / sigma, with the Jacobian of its logarithm.
  CHECK(doubt([](const double* x, double* gradient) {
          gradient[0] = 0;
          return std::isfinite(std::log(std::exp(x[0]))) ? 0 : -infinity;
        }).find("overflows") != std::string::npos);
}

TEST_CASE("an integration can be interrupted, and needs a possible point") {
  const std::atomic<bool> interrupt = true;
  CHECK_THROWS_AS(integral_of(cauchy_kernels(1), {.interrupt = &interrupt}), Interrupted);
  CHECK_THROWS_AS(integral_of(Formula(1, [](const double*, double*) { return -infinity; })), InputError);
}

}  // namespace
}  // namespace jrjc::test
