#include <doctest/doctest.h>
#include <cmath>
#include <limits>
#include <numeric>

#include "runtime/approx/fit.h"
#include "runtime/evidence/bridge.h"
#include "runtime/jumps/acceptance.h"
#include "support/categorical.h"

namespace jrjc {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

Mixture two_ellipses() { return {{1, 0}, {{3, {1, -2}, {0.5, 1}, {0.8}}, {1, {-1, 2}, {1, 0.4}, {}}}}; }

PosteriorSample sample_of(Mixture mixture, std::size_t count) {
  Random random(1, 1);
  PosteriorSample sample;
  State state{.point = std::vector<double>(mixture.dimension())};
  while (sample.size() < count) {
    state.log_density = mixture.draw(random, state.point);
    sample.add(state);
  }
  return sample;
}

TEST_CASE("every term enters the acceptance ratio with its sign") {
  Random random(1, 1);
  const JumpDecision decision =
      decide_jump({-1, -0.2}, {-5, -0.03},
                  {.log_forward = -0.004, .log_reverse = -0.0005, .log_jacobian = 0.00006}, random);
  CHECK(std::log(decision.probability) == doctest::Approx(-4 + 0.17 + 0.0035 + 0.00006).epsilon(1e-12));
  CHECK_FALSE(decision.invalid);
  for (const double log_joint : {-infinity, std::nan("")}) {
    const JumpDecision outside = decide_jump({0}, {log_joint}, {}, random);
    CHECK((outside.invalid && !outside.accepted));
  }
}

TEST_CASE("a categorical never draws what has no weight") {
  const Categorical categorical(std::vector<double>{0, 3, 0, 1, 0});
  Random random(1, 1);
  std::vector<int> counts(5);
  for (int i = 0; i < 4000; ++i) ++counts[categorical.draw(random)];
  CHECK(counts[1] + counts[3] == 4000);
  CHECK(std::abs(counts[3] - 1000) < 120);
  CHECK(categorical.log_probability(3) == doctest::Approx(std::log(0.25)));
}

TEST_CASE("a mixture integrates to one, and whitens its draws") {
  Mixture mixture = two_ellipses();
  double mass = 0;
  for (int i = -150; i <= 150; ++i) {
    for (int j = -150; j <= 150; ++j)
      mass += 0.01 * std::exp(mixture.log_density(std::vector{0.1 * i, 0.1 * j}));
  }
  CHECK(mass == doctest::Approx(1).epsilon(1e-4));

  Random random(2, 1);
  std::vector<double> point(2), standard(2);
  double squares = 0, fourths = 0, products = 0, first = 0;
  constexpr int count = 40000;
  for (int i = 0; i < count; ++i) {
    mixture.draw(random, point);
    mixture.whiten(point, random, standard);
    first += point[0] / count;
    squares += standard[1] * standard[1] / count;
    fourths += std::pow(standard[0], 4) / count;
    products += standard[0] * standard[1] / count;
  }
  CHECK(std::abs(first + 1) < 0.05);
  CHECK(std::abs(squares - 1) < 0.03);
  CHECK(std::abs(fourths - 3) < 0.2);
  CHECK(std::abs(products) < 0.025);
}

TEST_CASE("a fit finds two modes and their mass") {
  const Fit fit = fit_posterior(sample_of(two_ellipses(), 1500), {0, 1});
  CHECK(fit.mixture.components().size() >= 2);
  CHECK(std::abs(fit.log_mass) < 0.12);
}

TEST_CASE("gradients make the fit of a Gaussian exact from few draws") {
  // Each coordinate is 0.9 times the one before, plus a standard normal.
  constexpr std::size_t size = 40;
  Random random(3, 1);
  PosteriorSample sample;
  State state{std::vector<double>(size), 0, std::vector<double>(size), true};
  while (sample.size() < 150) {
    for (std::size_t i = 0; i < size; ++i) {
      const double innovation = random.normal();
      state.point[i] = innovation + (i > 0 ? 0.9 * state.point[i - 1] : 0);
      state.gradient[i] = -innovation;
      if (i > 0) state.gradient[i - 1] += 0.9 * innovation;
    }
    sample.add(state);
  }
  std::vector<std::size_t> order(size);
  std::iota(order.begin(), order.end(), 0);
  const Gaussian fitted = fit_posterior(sample, order).mixture.components().at(0);
  CHECK(fitted.scales.back() == doctest::Approx(1).epsilon(1e-5));
  CHECK(fitted.below.at(1) == doctest::Approx(0.81).epsilon(1e-5));
  CHECK(std::abs(fitted.mean[20]) < 1e-5);
}

TEST_CASE("a conditional is the regression on the other coordinates") {
  // point[1] = 5 + 2 z, and point[0] = -1 + 3 z + 0.5 z'.
  const ConditionalNormal conditional =
      condition(Mixture({1, 0}, {{1, {5, -1}, {2, 0.5}, {3}}}), std::vector<std::size_t>{0});
  CHECK(conditional.slopes.at(0) == 0);
  CHECK(conditional.slopes.at(1) == doctest::Approx(1.5));
  CHECK(conditional.centre.at(1) == doctest::Approx(5));
  CHECK(conditional.residual.components().at(0).mean.at(0) == doctest::Approx(-1));
  CHECK(conditional.residual.components().at(0).scales.at(0) == doctest::Approx(0.5));
}

TEST_CASE("the bridge's 95% intervals cover the constant about that often") {
  // p is e^700 times a standard normal, and q a normal with the mean 1.
  const auto log_ratio = [](double x) { return 700 + 0.5 - x; };
  int covered = 0;
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    Random random(seed, 1);
    std::vector<double> at_posterior(400), at_proposal(400);
    double x = random.normal();
    for (double& value : at_posterior) value = log_ratio(x = 0.6 * x + 0.8 * random.normal());
    for (double& value : at_proposal) value = log_ratio(1 + random.normal());
    const Estimate estimate = bridge_estimate(at_posterior, at_proposal);
    covered += std::abs(estimate.value - 700) < 1.96 * estimate.mcse ? 1 : 0;
  }
  CHECK(covered >= 180);
  CHECK(covered <= 198);
  CHECK(std::isnan(bridge_estimate(std::vector<double>(9, 1), std::vector<double>(9, -infinity)).value));
}

}  // namespace
}  // namespace jrjc
