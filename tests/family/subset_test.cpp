// Subset families of five candidates, against a sum over all their members.

#include <bit>

#include "tests/family/support.h"

namespace jrjc::test {
namespace {

constexpr std::size_t rows = 12, candidates = 5;
const std::string names = "abcde";
const std::string members = R"("type": "subset", "candidates": ["a", "b", "c", "d", "e"], "size": "K",
                               "indices": "active", )";
const std::string even_prior = R"("prior": {"type": "bernoulli", "probability": 0.5})";
const std::string with_beta = members + R"("per_candidate": ["beta"], )";
const std::string data_block = "data { matrix[12, 5] X; vector[12] y; int K; array[K] int active; }";

/// The second column is nearly the first.
double x(std::size_t row, std::size_t column) {
  const auto wave = [&](std::size_t j) { return std::sin(static_cast<double>((row + 1) * (2 * j + 1) + j)); };
  return column == 1 ? wave(0) + 0.2 * wave(1) : wave(column);
}

std::vector<double> response() {
  std::vector<double> y;
  for (std::size_t row = 0; row < rows; ++row)
    y.push_back(0.5 + x(row, 0) - 0.6 * x(row, 3) + 0.7 * std::cos(static_cast<double>(row * row)));
  return y;
}

Data data() {
  std::vector<double> design;
  for (std::size_t i = 0; i < rows * candidates; ++i) design.push_back(x(i / candidates, i % candidates));
  return Data()
      .add_array("X", std::array<std::int64_t, 2>{rows, candidates}, design)
      .add_vector("y", response());
}

bool has(unsigned mask, std::size_t candidate) { return (mask >> candidate & 1U) != 0; }

/// With a standard normal intercept, and coefficients whose sd is `tau`. With `squares`, each candidate has a
/// second coefficient, of its square.
double evidence(unsigned mask, double sigma = 0.8, double tau = 1, bool squares = false) {
  return std::exp(log_multi_normal(response(), [&](std::size_t i, std::size_t j) {
    double sum = 1 + (i == j ? sigma * sigma : 0);
    for (std::size_t k = 0; k < candidates; ++k) {
      const double product = x(i, k) * x(j, k);
      if (has(mask, k)) sum += tau * tau * (product + (squares ? product * product : 0));
    }
    return sum;
  }));
}

/// `mass` is proportional to a member's posterior probability.
void check_posterior(const RunSummary& summary, const std::function<double(unsigned)>& mass) {
  std::vector<double> exact;
  for (unsigned mask = 0; mask < 1U << candidates; ++mask) exact.push_back(mass(mask));
  exact = normalised(exact);
  for (const ModelSummary& model : summary.models) {
    const double probability = exact.at(static_cast<std::size_t>(model.id));
    CHECK_MESSAGE(probability > 0, model.name);
    if (probability > 0.02) check_probability(summary, model.name, probability);
  }
  for (std::size_t k = 0; k < candidates; ++k) {
    double probability = 0;
    for (unsigned mask = 0; mask < exact.size(); ++mask) probability += has(mask, k) ? exact[mask] : 0;
    const InclusionSummary& found = summary.inclusion.at(k);
    CHECK(found.candidate == names.substr(k, 1));
    const double error = found.inclusion.probability == 1 ? 0 : found.inclusion.mcse;
    check_estimate("the inclusion of " + found.candidate, found.inclusion.probability, error, probability,
                   0.015);
  }
}

const SampleOptions controls{.samples = 2500};

std::string regression(const std::string& likelihood = "y ~ normal(alpha + X[:, active] * beta, 0.8);") {
  return data_block + "parameters { real alpha; vector[K] beta; }" +
         "model { alpha ~ std_normal(); beta ~ std_normal(); " + likelihood + " }";
}

TEST_CASE("the spelling of the linear predictor does not matter") {
  for (const std::string likelihood :
       {"y ~ normal(alpha + X[:, active] * beta, 0.8);", "y ~ normal_id_glm(X[:, active], alpha, beta, 0.8);",
        "vector[5] all = zeros_vector(5); all[active] = beta; y ~ normal(X * all + alpha, 0.8);",
        "for (n in 1:12) { real m = alpha; for (k in 1:K) m += X[n, active[k]] * beta[k]; y[n] ~ normal(m, "
        "0.8); }"}) {
    CAPTURE(likelihood);
    const RunSummary summary =
        run(family_of(regression(likelihood), with_beta + even_prior), data(), controls);
    check_posterior(summary, [](unsigned mask) { return evidence(mask); });
    CHECK(summary.reliable());
    CHECK(named(summary.models, "a+d").id == 9);
    CHECK(named(summary.quantities, "beta[d]").presence == summary.inclusion[3].inclusion.probability);
  }
}

TEST_CASE("every kernel works within a subset") {
  for (const std::string kernel : {"rw", "window", "gibbs"}) {
    CAPTURE(kernel);
    check_posterior(
        run(family_of(regression(), with_beta + even_prior), data(), {.samples = 2500, .sampler = kernel}),
        [](unsigned mask) { return evidence(mask); });
  }
}

TEST_CASE("the priors over subsets") {
  const auto check = [](const std::string& fields, const std::function<double(unsigned)>& prior) {
    CAPTURE(fields);
    const Target target = family_of(regression(), with_beta + fields);
    check_posterior(run(target, data(), controls),
                    [&](unsigned mask) { return prior(mask) * evidence(mask); });
    check_posterior(run(target, data(), {.samples = 2500, .likelihood = false}), prior);
    CHECK(validate(target, data(), {.likelihood = false}).recovery.find("recover") != std::string::npos);
  };
  check(R"("prior": {"type": "bernoulli", "probability": [0.2, 0.5, 0.8, 0.5, 0.5]}, "max_size": 3)",
        [](unsigned mask) {
          return std::popcount(mask) > 3 ? 0 : (has(mask, 0) ? 0.25 : 1) * (has(mask, 2) ? 4 : 1);
        });
  check(R"("prior": {"type": "beta_binomial", "a": 2, "b": 3}, "always": ["c"])", [](unsigned mask) {
    const int free = std::popcount(mask) - 1;
    return has(mask, 2) ? std::tgamma(2 + free) * std::tgamma(3 + 4 - free) : 0;
  });
  check(even_prior + R"(, "requires": {"d": ["b", "c"], "c": "e"})", [](unsigned mask) {
    return (has(mask, 3) && !(has(mask, 1) && has(mask, 2))) || (has(mask, 2) && !has(mask, 4)) ? 0 : 1;
  });
}

TEST_CASE("the noise and the scale of the coefficients may be unknown") {
  const std::string program = data_block + R"(
    parameters { real<lower=0> tau; vector[K] beta; real alpha; real<lower=0> sigma; }
    model { alpha ~ std_normal(); sigma ~ lognormal(0, 0.5); tau ~ lognormal(0, 0.5); beta ~ normal(0, tau);
            y ~ normal(alpha + X[:, active] * beta, sigma); })";
  check_posterior(run(family_of(program, with_beta + even_prior), data(), controls), [](unsigned mask) {
    double sum = 0;
    for (int i = -10; i <= 8; ++i) {
      for (int j = -7; j <= 7; ++j) {
        sum += evidence(mask, std::exp(0.2 * i), std::exp(0.3 * j)) *
               std::exp(log_normal(0.2 * i, 0, 0.5) + log_normal(0.3 * j, 0, 0.5));
      }
    }
    return sum;
  });
}

TEST_CASE("two candidates that matter only together are found") {
  const std::string program = R"(
    data { int K; array[K] int active; }
    transformed data { matrix[3, 3] X = [[1, 1, 0], [0, 1e-3, 0], [0, 0, 1e-3]]; vector[3] y = [0, 5, 0]'; }
    parameters { vector[K] beta; }
    model { beta ~ normal(0, 1e4); y ~ normal(X[:, active] * beta, 1); })";
  const RunSummary summary = run(family_of(program, replaced(with_beta, R"(, "d", "e")", "") + even_prior));
  const auto evidence = [](double variance, double covariance, double second) {
    return std::exp(log_multi_normal({0, 5}, [&](std::size_t i, std::size_t j) {
      return i != j ? covariance : 1 + (i == 0 ? variance : second);
    }));
  };
  const double together = evidence(2e8, 1e5, 100);
  const double total = evidence(0, 0, 0) + evidence(1e8, 0, 0) + evidence(1e8, 1e5, 100) + together;
  const Frequency found = summary.inclusion.at(0).inclusion;
  check_estimate("the inclusion of a", found.probability, found.mcse, together / total, 0.02);
}

TEST_CASE("a candidate may bring several parameters") {
  const auto check = [](const std::string& declaration, const std::string& first, const std::string& second) {
    CAPTURE(declaration);
    const std::string program = data_block + "parameters { " + declaration + " real alpha; }" +
                                "model { alpha ~ std_normal(); " + first + " ~ std_normal(); " + second +
                                " ~ std_normal(); y ~ normal(alpha + X[:, active] * " + first +
                                " + square(X[:, active]) * " + second + ", 0.8); }";
    check_posterior(run(family_of(program, with_beta + even_prior), data(), controls),
                    [](unsigned mask) { return evidence(mask, 0.8, 1, true); });
  };
  check("matrix[K, 2] beta;", "beta[:, 1]", "beta[:, 2]");
  check("array[2] vector[K] beta;", "beta[1]", "beta[2]");
}

TEST_CASE("a candidate's parameter need not vanish anywhere, or exist") {
  const std::array counts{0, 3, 5, 9, 2};
  const Data observed = Data().add_json(R"({"n": [0, 3, 5, 9, 2]})");
  const auto poisson = [&](std::size_t k, double rate) {
    return std::pow(rate, counts.at(k)) * std::exp(-rate) / std::tgamma(counts.at(k) + 1);
  };
  const auto check = [&](const std::string& rest, const std::string& fields, const auto& chosen) {
    const Target target = family_of("data { array[5] int n; int K; array[K] int active; }" + rest, fields);
    check_posterior(run(target, observed, controls), [&](unsigned mask) {
      double product = 1;
      for (std::size_t k = 0; k < candidates; ++k) product *= has(mask, k) ? chosen(k) : poisson(k, 3);
      return product;
    });
  };
  check(R"(parameters { vector<lower=0>[K] beta; }
           model { vector[5] rate = rep_vector(3, 5); rate[active] = beta; beta ~ exponential(0.25); n ~ poisson(rate); })",
        with_beta + even_prior, [&](std::size_t k) { return 0.2 * std::pow(0.8, counts.at(k)); });
  check("model { vector[5] rate = rep_vector(3, 5); rate[active] = rep_vector(4.5, K); n ~ poisson(rate); }",
        members + R"("per_candidate": [], )" + even_prior, [&](std::size_t k) { return poisson(k, 4.5); });
}

TEST_CASE("a subset family is repeatable") {
  check_repeatable(family_of(regression(), with_beta + even_prior), data());
}

TEST_CASE("a subset family that cannot be right is refused") {
  const auto refuses = [](const std::string& program, const std::string& fields,
                          std::initializer_list<std::string> words, const Data& given = data()) {
    check_refused([&] { validate(family_of(program, fields), given); }, words);
  };
  const std::string fields = with_beta + even_prior;
  refuses(regression(), members + R"("per_candidate": [], )" + even_prior, {"'beta'", "must be listed"});
  refuses(regression(), replaced(fields, R"("beta")", R"("beta", "alpha")"), {"'alpha'", "one dimension"});
  refuses(regression(), replaced(fields, R"("active")", R"("chosen")"), {"'chosen'", "array of int"});
  refuses(regression(), replaced(fields, R"("e")", R"("e", "f")"), {"6"});
  refuses(regression(), replaced(fields, "0.5", "1"), {"always"});
  refuses(regression(), fields + R"(, "requires": {"a": "b", "b": "a"})", {"circle"});
  refuses(regression(), fields + R"(, "always": ["z"])", {"no candidate 'z'"});
  refuses(regression(), fields, {"'K'", "sampler supplies"}, data().add_scalar("K", 2));
  refuses(replaced(regression(), "beta ~ std_normal();", ""), fields, {"'beta'", "no prior"});
  refuses(replaced(regression(), "vector[K]", "ordered[K]"), fields, {"'beta'", "tied"});
}

}  // namespace
}  // namespace jrjc::test
