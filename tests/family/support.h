#pragma once

#include <functional>
#include <numeric>

#include "tests/support/runs.h"

namespace jrjc::test {

/// `fields` are those of a manifest's `family`, without the braces.
inline Target family_of(const std::string& program, const std::string& fields) {
  return Target::from_family(Program::from_source(program), "{" + fields + "}");
}

/// The log density of `y` under a zero-mean normal whose covariance is `covariance(i, j)`.
inline double log_multi_normal(std::vector<double> y,
                               const std::function<double(std::size_t, std::size_t)>& covariance) {
  std::vector<std::vector<double>> factor;
  double sum = 0;
  for (std::size_t i = 0; i < y.size(); ++i) {
    std::vector<double> row;
    for (std::size_t j = 0; j < i; ++j) {
      row.push_back((covariance(i, j) - std::inner_product(row.begin(), row.end(), factor[j].begin(), 0.0)) /
                    factor[j][j]);
    }
    const double sd =
        std::sqrt(covariance(i, i) - std::inner_product(row.begin(), row.end(), row.begin(), 0.0));
    const double mean = std::inner_product(row.begin(), row.end(), y.begin(), 0.0);
    sum += log_normal(y[i], mean, sd);
    y[i] = (y[i] - mean) / sd;
    row.push_back(sd);
    factor.push_back(row);
  }
  return sum;
}

inline std::vector<double> normalised(std::vector<double> weights) {
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) weight /= total;
  return weights;
}

/// Checks that a run is the same on one thread and on three, and when it is split.
inline void check_repeatable(const Target& target, const Data& data) {
  const Folder folder;
  run(target, data, {.threads = 1, .warmup = 200, .samples = 60, .output = folder / "whole"});
  run(target, data,
      {.threads = 3,
       .warmup = 200,
       .samples = 25,
       .output = folder / "first",
       .checkpoint = folder / "state"});
  run(target, data, {.samples = 35, .output = folder / "second", .resume = folder / "state"});
  CHECK((rows_of({folder / "first", folder / "second"}) == rows_of({folder / "whole"})));
  CHECK(to_json(summary_of({folder / "first", folder / "second"})) ==
        to_json(summary_of({folder / "whole"})));
}

}  // namespace jrjc::test
