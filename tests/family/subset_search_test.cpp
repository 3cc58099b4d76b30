// Subset families whose mass no path of single flips leads to, against sums over their members.

#include <fmt/format.h>
#include <bit>

#include "support/random.h"
#include "tests/family/support.h"

namespace jrjc::test {
namespace {

constexpr std::size_t rows = 30;
using Column = std::vector<double>;

Column noise(std::uint64_t stream) {
  Random random(1, stream);
  Column column(rows);
  for (double& entry : column) entry = random.normal();
  return column;
}

Column sum(std::initializer_list<std::pair<double, Column>> parts) {
  Column total(rows);
  for (const auto& [weight, column] : parts) {
    for (std::size_t row = 0; row < rows; ++row) total[row] += weight * column[row];
  }
  return total;
}

struct Regression {
  std::vector<Column> x;
  Column y;

  explicit Regression(std::size_t candidates) {
    for (std::size_t k = 0; k < candidates; ++k) x.push_back(noise(k));
  }

  [[nodiscard]] Data data() const {
    std::vector<double> design;
    for (std::size_t i = 0; i < rows * x.size(); ++i) design.push_back(x[i % x.size()][i / x.size()]);
    return Data().add_array("X", std::array<std::int64_t, 2>{rows, std::ssize(x)}, design).add_vector("y", y);
  }

  /// `rest` is the program after its data block.
  [[nodiscard]] Target family(const std::string& rest, double inclusion,
                              const std::string& fields = "") const {
    return family_of(
        fmt::format("data {{ matrix[{0}, {1}] X; vector[{0}] y; int K; array[K] int active; }} {2}", rows,
                    x.size(), rest),
        fmt::format(
            R"("type": "subset", "candidates": {}, "size": "K", "indices": "active", "per_candidate": ["beta"],
                       "prior": {{"type": "bernoulli", "probability": {}}}{})",
            x.size(), inclusion, fields));
  }

  /// With coefficients whose sd is 10.
  [[nodiscard]] double evidence(unsigned mask, double sigma = 1) const {
    return std::exp(log_multi_normal(y, [&](std::size_t i, std::size_t j) {
      double covariance = i == j ? sigma * sigma : 0;
      for (std::size_t k = 0; k < x.size(); ++k) covariance += (mask >> k & 1U) * 100 * x[k][i] * x[k][j];
      return covariance;
    }));
  }
};

const std::string known_noise =
    "parameters { vector[K] beta; } model { beta ~ normal(0, 10); y ~ normal(X[:, active] * beta, 1); }";

/// `mass` is proportional to a member's posterior probability. Returns the exact inclusions.
std::vector<double> check_inclusions(const RunSummary& summary, const std::function<double(unsigned)>& mass) {
  std::vector<double> masses;
  for (unsigned mask = 0; mask < 1U << summary.inclusion.size(); ++mask) masses.push_back(mass(mask));
  masses = normalised(masses);
  std::vector<double> exact;
  for (const InclusionSummary& found : summary.inclusion) {
    double probability = 0;
    for (unsigned mask = 0; mask < masses.size(); ++mask)
      probability += (mask >> exact.size() & 1U) * masses[mask];
    CAPTURE(found.candidate);
    const double error = std::isnan(found.inclusion.mcse) ? 0 : found.inclusion.mcse;
    CHECK(error < 0.02);
    CHECK(std::abs(found.inclusion.probability - probability) < 4 * error + 0.003);
    exact.push_back(probability);
  }
  CHECK(summary.reliable());
  return exact;
}

TEST_CASE("a total and its parts are found among many more candidates than rows") {
  Regression problem(100);
  problem.x[90] = sum({{1, problem.x[7]}, {1, problem.x[40]}, {0.2, noise(1000)}});
  problem.y = sum({{4, noise(1000)}, {1, noise(1001)}});
  for (const std::string& rest :
       {known_noise, replaced(known_noise, "normal(0, 10)", "double_exponential(0, 10)"),
        std::string("parameters { vector[K] beta; real<lower=0> tau; } model { tau ~ lognormal(-1, 1); "
                    "beta ~ normal(0, tau); y ~ normal(X[:, active] * beta, 1); }")}) {
    CAPTURE(rest);
    const RunSummary summary = run(problem.family(rest, 0.01, R"(, "max_size": 4)"), problem.data());
    for (const std::size_t k : {7U, 40U, 90U}) CHECK(summary.inclusion.at(k).inclusion.probability > 0.99);
  }
}

TEST_CASE("a search that leaves out candidates says what would cover them") {
  Regression problem(1001);
  problem.y = problem.x[3];
  const Target target = problem.family(known_noise, 0.001);
  CHECK(warns(run(target, problem.data(), {.chains = 1, .warmup = 200, .samples = 10}),
              "--warmup 1001 searches"));
}

TEST_CASE("peaks of different sizes and noise share the mass rightly") {
  Regression problem(6);
  problem.x[3] = sum({{1, problem.x[0]}, {1, problem.x[1]}, {-1, problem.x[2]}, {0.2, noise(1000)}});
  problem.y = sum({{1.3, noise(1000)}, {1, noise(1001)}});
  const Target target = problem.family(
      "parameters { vector[K] beta; real<lower=0> sigma; } model { sigma ~ lognormal(0.5, 0.5); "
      "beta ~ normal(0, 10); y ~ normal(X[:, active] * beta, sigma); }",
      0.2);
  const std::vector<double> exact =
      check_inclusions(run(target, problem.data(), {.samples = 2500}), [&](unsigned mask) {
        double total = 0;
        for (int i = -12; i <= 25; ++i)
          total += problem.evidence(mask, std::exp(0.08 * i)) * std::exp(log_normal(0.08 * i, 0.5, 0.5));
        return total * std::pow(0.25, std::popcount(mask));
      });
  CHECK(exact[3] > 0.1);
  CHECK(exact[3] < 0.9);
  check_repeatable(target, problem.data());
}

TEST_CASE("disjoint explanations share the mass rightly") {
  Regression problem(6);
  problem.x[3] = sum({{1, problem.x[0]}, {1, problem.x[1]}, {-1, problem.x[2]}, {0.01, noise(1000)}});
  problem.y = sum({{5, problem.x[0]}, {5, problem.x[1]}, {1, noise(1001)}});
  const std::vector<double> exact =
      check_inclusions(run(problem.family(known_noise, 0.5, R"(, "max_size": 2)"), problem.data()),
                       [&](unsigned mask) { return std::popcount(mask) > 2 ? 0 : problem.evidence(mask); });
  CHECK(exact[3] > 0.1);
  CHECK(exact[3] < 0.9);
}

TEST_CASE("collinear candidates mix under Zellner's g-prior") {
  Regression problem(8);
  for (const std::size_t k : {1U, 3U, 5U})
    problem.x[k] = sum({{1, problem.x[k - 1]}, {0.05, noise(100 + k)}});
  problem.y = sum({{1, problem.x[0]}, {0.5, problem.x[2]}, {1, noise(1001)}});
  const RunSummary summary = run(problem.family(R"(
    parameters { vector[K] beta; }
    model {
      if (K > 0) beta ~ multi_normal_prec(rep_vector(0, K), crossprod(X[:, active]) / 30);
      y ~ normal(X[:, active] * beta, 1);
    })",
                                                0.5),
                                 problem.data());
  check_inclusions(summary, [&](unsigned mask) {
    const auto dot = [](const Column& a, const Column& b) {
      return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
    };
    std::vector<Column> basis;
    double explained = 0;
    for (std::size_t k = 0; k < problem.x.size(); ++k) {
      if ((mask >> k & 1U) == 0) continue;
      Column rest = problem.x[k];
      for (const Column& unit : basis) rest = sum({{1, rest}, {-dot(rest, unit), unit}});
      basis.push_back(sum({{1 / std::sqrt(dot(rest, rest)), rest}}));
      explained += std::pow(dot(basis.back(), problem.y), 2);
    }
    return std::exp((explained * 30 / 31 - std::popcount(mask) * std::log(31)) / 2);
  });
  // The stand-in is exact here.
  const MoveCounts walks = named(summary.moves, "walk");
  CHECK(100 * walks.accepts > 95 * walks.attempts);
}

TEST_CASE("completely separated data mix under Cauchy priors") {
  Regression problem(3);
  problem.x[1] = sum({{1, problem.x[0]}, {0.12, noise(1000)}});
  problem.y = problem.x[0];
  const Target target = problem.family(R"(
    transformed data { array[30] int side; for (n in 1:30) side[n] = y[n] > 0; }
    parameters { real alpha; vector[K] beta; }
    model { alpha ~ cauchy(0, 1); beta ~ cauchy(0, 2.5); side ~ bernoulli_logit(alpha + X[:, active] * beta); })",
                                       0.5);
  Random random(2, 0);
  const auto cauchy = [&] { return random.normal() / random.normal(); };
  check_inclusions(run(target, problem.data()), [&](unsigned mask) {
    double total = 0;
    for (int draw = 0; draw < 100000; ++draw) {
      Column predictor(rows, cauchy());
      for (std::size_t k = 0; k < 3; ++k)
        predictor = sum({{1, predictor}, {(mask >> k & 1U) * 2.5 * cauchy(), problem.x[k]}});
      double likelihood = 1;
      for (std::size_t row = 0; row < rows; ++row)
        likelihood /= 1 + std::exp(problem.y[row] > 0 ? -predictor[row] : predictor[row]);
      total += likelihood;
    }
    return total;
  });
  check_repeatable(target, problem.data());
}

TEST_CASE("a long chain of requirements is climbed, and one member may hold every draw") {
  Regression problem(6);
  problem.y = sum({{3, problem.x[5]}, {1, noise(1001)}});
  const std::string requirements = R"(, "requires": {"2": 1, "3": 2, "4": 3, "5": 4, "6": 5})";
  const RunSummary summary = run(problem.family(known_noise, 0.1, requirements), problem.data());
  check_inclusions(summary, [&](unsigned mask) {
    return std::has_single_bit(mask + 1) ? problem.evidence(mask) / std::pow(9, std::popcount(mask)) : 0;
  });
  CHECK(summary.models_visited == 1);
}

TEST_CASE("a program may accept just one size, but not two with a gap") {
  Regression problem(5);
  problem.y = sum({{0.5, problem.x[2]}, {1, noise(1001)}});
  const auto accepting = [&](const std::string& condition) {
    return problem.family("transformed data { if (!(" + condition + R"()) reject("no"); })" + known_noise,
                          0.5);
  };
  check_inclusions(run(accepting("K == 2"), problem.data(), {.samples = 2500}),
                   [&](unsigned mask) { return std::popcount(mask) == 2 ? problem.evidence(mask) : 0; });
  check_refused([&] { validate(accepting("K == 2 || K == 4"), problem.data()); }, {"neighbouring"});
}

}  // namespace
}  // namespace jrjc::test
