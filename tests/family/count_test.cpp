// Count families, against closed forms and sums over allocations.

#include <array>

#include "tests/family/support.h"

namespace jrjc::test {
namespace {

const std::vector<double> y{-2.1, -1.4, 0.3, 1.9, 2.2, 2.8};
const SampleOptions controls{.samples = 3000};

Data data() { return Data().add_vector("y", y); }

std::string sizes(int least, int most, const std::string& prior = R"({"type": "uniform"})") {
  return R"("type": "count", "size": "K", "min": )" + std::to_string(least) + R"(, "max": )" +
         std::to_string(most) + R"(, "prior": )" + prior;
}

std::string name_of(std::size_t size) { return "K=" + std::to_string(size); }

/// `masses` are proportional to the posterior probabilities, from the size `least`.
void check_sizes(const RunSummary& summary, std::size_t least, const std::vector<double>& masses) {
  for (std::size_t size = least; const double probability : normalised(masses)) {
    if (probability > 0.01) check_probability(summary, name_of(size), probability);
    ++size;
  }
}

const std::string polynomial = R"(
  data { vector[6] y; int K; }
  parameters { vector[K] beta; }
  model { beta ~ normal(0, 2);
          vector[6] mean = zeros_vector(6);
          for (n in 1:6) for (k in 1:K) mean[n] += beta[k] * ((n - 3.5) / 3) ^ (k - 1);
          y ~ normal(mean, 2); })";

double polynomial_log_evidence(std::size_t size) {
  return log_multi_normal(y, [&](std::size_t i, std::size_t j) {
    double sum = i == j ? 4 : 0;
    for (std::size_t k = 0; k < size; ++k)
      sum += 4 * std::pow((static_cast<double>(i) - 2.5) * (static_cast<double>(j) - 2.5) / 9, k);
    return sum;
  });
}

TEST_CASE("the order of a polynomial, from none") {
  const auto check = [](const std::string& prior, const std::vector<double>& weights) {
    CAPTURE(prior);
    const RunSummary summary = run(family_of(polynomial, sizes(0, 4, prior)), data(), controls);
    std::vector<double> masses;
    for (std::size_t size = 0; size <= 4; ++size) {
      masses.push_back(weights[size] * std::exp(polynomial_log_evidence(size)));
      check_evidence(summary, name_of(size), polynomial_log_evidence(size), 0.05);
    }
    check_sizes(summary, 0, masses);
    CHECK(summary.reliable());
  };
  check(R"({"type": "poisson", "rate": 2})", {1, 2, 2, 8.0 / 6, 16.0 / 24});
  check(R"({"type": "table", "probabilities": [0.4, 0.3, 0.1, 0.1, 0.1]})", {4, 3, 1, 1, 1});
}

const std::string mixture = R"(
  data { vector[6] y; int K; }
  parameters { simplex[K] weight; vector[K] mu; }
  model { weight ~ dirichlet(rep_vector(1, K)); mu ~ normal(0, 2);
          for (n in 1:6) {
            vector[K] term = log(weight);
            for (k in 1:K) term[k] += normal_lpdf(y[n] | mu[k], 1);
            target += log_sum_exp(term);
          } })";

/// For one to four components. An allocation's probability is that of Polya's urn.
std::vector<double> mixture_evidences() {
  std::vector<double> evidences;
  for (std::size_t size = 1; size <= 4; ++size) {
    double sum = 0;
    for (std::size_t code = 0; code < size * size * size * size * size * size; ++code) {
      std::vector<std::size_t> labels;
      double probability = 1;
      for (std::size_t rest = code; labels.size() < y.size(); rest /= size) {
        probability *= static_cast<double>(1 + std::ranges::count(labels, rest % size)) /
                       static_cast<double>(size + labels.size());
        labels.push_back(rest % size);
      }
      sum += probability * std::exp(log_multi_normal(y, [&](std::size_t i, std::size_t j) {
               return (labels[i] == labels[j] ? 4 : 0) + (i == j ? 1 : 0);
             }));
    }
    evidences.push_back(sum);
  }
  return evidences;
}

TEST_CASE("mixtures, with and without an order") {
  const std::vector<double> evidences = mixture_evidences();
  const RunSummary free = run(family_of(mixture, sizes(1, 4)), data(), controls);
  check_sizes(free, 1, evidences);
  CHECK(warns(free, "Labels switch"));
  check_evidence(free, "K=3", std::log(evidences[2]));

  const std::string ordered_mixture = replaced(replaced(mixture, "vector[K] mu", "ordered[K] mu"), "for (n",
                                               "target += lgamma(K + 1); for (n");
  const RunSummary ordered = run(family_of(ordered_mixture, sizes(1, 4)), data(), controls);
  check_sizes(ordered, 1, evidences);
  CHECK_FALSE(warns(ordered, "Labels switch"));
  check_evidence(ordered, "K=2", std::log(evidences[1]), 0.05);
}

TEST_CASE("change points") {
  // Each observation is at the middle of its sixth of the time, and has the level of its period.
  const std::string program = R"(
    data { vector[6] y; int K; }
    parameters { simplex[K + 1] share; vector[K + 1] level; }
    model { share ~ dirichlet(rep_vector(1, K + 1)); level ~ normal(0, 2);
            vector[K + 1] ends = cumulative_sum(share);
            for (n in 1:6) {
              int period = 1;
              while (period <= K && (n - 0.5) / 6 > ends[period]) period += 1;
              y[n] ~ normal(level[period], 1.5);
            } })";
  // The changes are independent and uniform, so each falls in one of seven gaps.
  std::vector<double> evidences;
  for (std::size_t size = 0, codes = 1; size <= 3; ++size, codes *= 7) {
    double sum = 0;
    for (std::size_t code = 0; code < codes; ++code) {
      std::array<int, 7> period{};
      double probability = 1;
      for (std::size_t k = 0, rest = code; k < size; ++k, rest /= 7) {
        probability /= rest % 7 == 0 || rest % 7 == 6 ? 12 : 6;
        for (std::size_t n = rest % 7; n < 7; ++n) ++period.at(n);
      }
      sum += probability * std::exp(log_multi_normal(y, [&](std::size_t i, std::size_t j) {
               return (period.at(i) == period.at(j) ? 4 : 0) + (i == j ? 2.25 : 0);
             }));
    }
    evidences.push_back(sum);
  }
  check_sizes(run(family_of(program, sizes(0, 3)), data(), controls), 0, evidences);
}

TEST_CASE("with the likelihood off, births and deaths of every type keep the prior") {
  for (const std::string parts :
       {"positive_ordered[K] x; } model { x ~ exponential(1); target += lgamma(K + 1);",
        "array[K] simplex[3] x; } model { for (k in 1:K) x[k] ~ dirichlet([1, 2, 3]');",
        "array[K] simplex[K] x; } model { for (k in 1:K) x[k] ~ dirichlet(rep_vector(2, K));",
        "matrix<lower=0, upper=1>[2, K] x; } model { to_vector(x) ~ beta(2, 3);",
        "cholesky_factor_corr[K] x; } model { x ~ lkj_corr_cholesky(2);",
        "sum_to_zero_vector[K] x; } model { x ~ normal(0, 1); target += -normal_lpdf(0 | 0, 1);"}) {
    CAPTURE(parts);
    const Target target = family_of("data { int K; } parameters { " + parts + " }",
                                    sizes(1, 4, R"({"type": "poisson", "rate": 3})"));
    check_sizes(run(target, {}, controls), 1, {3, 4.5, 4.5, 81.0 / 24});
  }
}

TEST_CASE("a map between sizes, alone") {
  const std::string map = R"json(, "automatic_jumps": false, "transitions": [{"type": "map",
    "forward": {"draw": ["real u ~ normal(0, 0.5)"], "map": {"beta": "append_row(beta, 3 * u)"}},
    "reverse": {"map": {"beta": "beta[1:(K - 1)]", "u": "beta[K] / 3"}}}])json";
  std::vector<double> masses;
  for (std::size_t size = 0; size <= 4; ++size) masses.push_back(std::exp(polynomial_log_evidence(size)));
  check_sizes(run(family_of(polynomial, sizes(0, 4) + map), data(), controls), 0, masses);
  check_refused([&] { validate(family_of(polynomial, sizes(0, 4) + replaced(map, "/ 3", "/ 2")), data()); },
                {"between K=0 and K=1"});
}

TEST_CASE("Richardson and Green's split and merge give the probabilities that automatic jumps do") {
  const Data galaxies = Data().add_json_file("examples/galaxy/data.json");
  const RunSummary automatic = run(target_in({"examples/galaxy/space.rj.json"}), galaxies, {.samples = 250});
  const RunSummary declared =
      run(target_in({"examples/galaxy/split-merge.rj.json"}), galaxies, {.samples = 250});
  for (std::size_t size = 3; size <= 9; ++size) {
    const Frequency first = named(automatic.models, name_of(size)).posterior;
    const Frequency second = named(declared.models, name_of(size)).posterior;
    check_estimate(name_of(size), first.probability, std::hypot(first.mcse, second.mcse), second.probability,
                   0.03);
  }
}

TEST_CASE("a prior that is written out is measured at every size") {
  const std::string by_hand = replaced(polynomial, "beta ~ normal(0, 2);", "target += -dot_self(beta) / 8;");
  const RunSummary plain = run(family_of(polynomial, sizes(0, 2)), data());
  for (const ModelSummary& model : run(family_of(by_hand, sizes(0, 2)), data()).models) {
    const auto same = std::ranges::find(plain.models, model.name, &ModelSummary::name);
    REQUIRE(same != plain.models.end());
    CHECK(std::abs(model.log_evidence.value - same->log_evidence.value) < 0.05);
  }
}

TEST_CASE("a count family is repeatable") {
  check_repeatable(family_of(polynomial, sizes(0, 4)), data());
  check_repeatable(family_of(mixture, sizes(1, 4)), data());
}

TEST_CASE("a count family that cannot be right is refused") {
  const auto refuses = [](const std::string& program, const std::string& fields,
                          std::initializer_list<std::string> words) {
    check_refused([&] { validate(family_of(program, fields), data()); }, words);
  };
  refuses(replaced(polynomial, "beta ~ normal(0, 2);", ""), sizes(0, 2), {"'beta'", "no prior"});
  refuses(replaced(polynomial, "int K", "int<upper=3> K"), sizes(0, 4), {"K=4"});
  refuses(polynomial, sizes(2, 2), {"max"});
  refuses(polynomial, sizes(0, 2, R"({"type": "table", "probabilities": [0.5, 0.5]})"), {"3 probabilities"});
  refuses(polynomial, sizes(0, 2) + R"(, "automatic_jumps": false)", {"must give a map"});
}

}  // namespace
}  // namespace jrjc::test
