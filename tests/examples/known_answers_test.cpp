// The examples of model spaces, against closed forms and quadrature.

#include <array>

#include "tests/support/runs.h"

namespace jrjc::test {
namespace {

const SampleOptions controls{.samples = 2000};

Data data_of(const std::string& example) {
  return Data().add_json_file("examples/" + example + "/data.json");
}

RunSummary run_manifest(const std::string& example) {
  return run(target_in({"examples/" + example + "/space.rj.json"}), data_of(example), controls);
}

struct Answer {
  std::string model;
  double prior, log_evidence;
};

void check_answers(const RunSummary& summary, const std::vector<Answer>& answers) {
  double total = 0;
  for (const Answer& answer : answers) total += answer.prior * std::exp(answer.log_evidence);
  for (const Answer& answer : answers) {
    const double probability = answer.prior * std::exp(answer.log_evidence) / total;
    check_evidence(summary, answer.model, answer.log_evidence);
    if (probability > 0.005) check_probability(summary, answer.model, probability);
  }
  CHECK(summary.reliable());
}

/// The evidence of a regression with normal priors: each observation is normal given those before it.
double regression_evidence(const std::vector<double>& x, const std::vector<double>& y, unsigned included) {
  std::array<double, 4> mean{};
  std::array<std::array<double, 4>, 4> covariance{};
  for (std::size_t j = 0; j < 4; ++j) covariance[j][j] = j == 0 ? 25 : 4 * (included >> (j - 1) & 1U);
  double evidence = 0;
  for (std::size_t n = 0; n < y.size(); ++n) {
    const std::array<double, 4> row{1, x[3 * n], x[3 * n + 1], x[3 * n + 2]};
    std::array<double, 4> gain{};
    double predicted = 0, variance = 0.75 * 0.75;
    for (std::size_t i = 0; i < 4; ++i) {
      for (std::size_t j = 0; j < 4; ++j) gain[i] += covariance[i][j] * row[j];
      predicted += row[i] * mean[i];
      variance += row[i] * gain[i];
    }
    evidence += log_normal(y[n], predicted, std::sqrt(variance));
    for (std::size_t i = 0; i < 4; ++i) {
      mean[i] += gain[i] * (y[n] - predicted) / variance;
      for (std::size_t j = 0; j < 4; ++j) covariance[i][j] -= gain[i] * gain[j] / variance;
    }
  }
  return evidence;
}

TEST_CASE("selection") {
  const Data data = data_of("selection");
  const std::array<std::string, 3> candidates{"dose", "genotype", "proxy_marker"};
  std::vector<Answer> answers;
  for (unsigned included = 0; included < 8; ++included) {
    Answer answer{
        "", 1,
        regression_evidence(read(data.values(), "X", {16, 3}), read(data.values(), "y", {16}), included)};
    for (std::size_t j = 0; j < 3; ++j) {
      const bool has = (included >> j & 1U) != 0;
      answer.prior *= has ? 0.3 : 0.7;
      if (has) answer.model += (answer.model.empty() ? "" : "_") + candidates[j];
    }
    if (included == 0) answer.model = "intercept";
    answers.push_back(answer);
  }
  check_answers(run_manifest("selection"), answers);
}

/// Of Poisson counts whose rate has a gamma prior.
double poisson_evidence(const std::vector<double>& counts, double shape, double rate) {
  double sum = shape, factorials = 0;
  for (const double count : counts) {
    sum += count;
    factorials += std::lgamma(count + 1);
  }
  return shape * std::log(rate) - std::lgamma(shape) + std::lgamma(sum) -
         sum * std::log(rate + static_cast<double>(counts.size())) - factorials;
}

TEST_CASE("counts") {
  const Data data = data_of("counts");
  const std::vector<double> y = read(data.values(), "y", {40});
  const auto over_rate = [&](double shape) {
    double sum = 0;
    for (int step = 1; step < 200; ++step) {
      const double rate = 0.05 * step;
      double log_joint = std::log(0.25 * rate) - 0.5 * rate;
      for (const double count : y) {
        log_joint += std::lgamma(count + shape) - std::lgamma(shape) - std::lgamma(count + 1) +
                     shape * std::log(shape / (shape + rate)) + count * std::log(rate / (shape + rate));
      }
      sum += 0.05 * std::exp(log_joint);
    }
    return sum;
  };
  double over_both = 0;
  for (int step = -20; step < 45; ++step) {
    const double shape = std::exp(0.1 * step);
    over_both += 0.1 * shape * 2 * std::exp(log_normal(shape, 0, 10)) * over_rate(shape);
  }
  const RunSummary summary =
      run(target_in({"examples/counts/poisson.stan", "examples/counts/negative_binomial.stan",
                     "examples/counts/geometric.stan"}),
          data, controls);
  check_answers(summary, {{"poisson", 1, poisson_evidence(y, 2, 0.5)},
                          {"negative_binomial", 1, std::log(over_both)},
                          {"geometric", 1, std::log(over_rate(1))}});
  CHECK(named(summary.quantities, "y_next").draws == summary.draws);
}

TEST_CASE("split-rate") {
  check_answers(run_manifest("split-rate"),
                {{"common", 1, poisson_evidence({24, 13}, 2, 0.1)},
                 {"separate", 1, poisson_evidence({24}, 2, 0.1) + poisson_evidence({13}, 2, 0.1)}});
}

TEST_CASE("prior-scale") {
  const auto evidence = [](double scale) { return log_normal(0.5, 0, std::hypot(scale, 0.22)); };
  check_answers(run_manifest("prior-scale"),
                {{"none", 0.5, evidence(0)}, {"small", 0.3, evidence(0.3)}, {"large", 0.2, evidence(3)}});
}

}  // namespace
}  // namespace jrjc::test
