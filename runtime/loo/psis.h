#pragma once

// Pareto-smoothed importance sampling for leaving out one observation (Vehtari, Gelman and Gabry 2017), with
// the tail's length and the fit of R's loo package, for draws that are taken to be independent.

#include <cstddef>
#include <limits>
#include <vector>

#include "runtime/diagnostics/pareto.h"

namespace jrjc::loo {

struct LeftOut {
  /// The log predictive density of the observation without it in the posterior, and with it.
  double elpd = 0;
  double lpd = 0;
  /// Of `elpd`, as an estimate from independent draws.
  double variance = 0;
  /// NaN where the largest weights are all equal or too few, so that there is no tail to fit.
  double pareto_k = std::numeric_limits<double>::quiet_NaN();
};

/// Takes one observation's log likelihood at each draw. It keeps only the tail: `pareto_tail_length` values.
class Psis {
 public:
  explicit Psis(std::size_t draws);

  /// `log_likelihood` is finite.
  void add(double log_likelihood);
  /// Once all draws have been added.
  [[nodiscard]] LeftOut finish() &&;

 private:
  /// The sum of exponentials and of their squares, in units of `exp(shift)`.
  struct ExponentialSum {
    double shift = -std::numeric_limits<double>::infinity();
    double sum = 0;
    double squares = 0;

    void add(double exponent);
  };

  std::size_t draws_;
  /// The largest log ratios as a heap with the least on top. That one is the cutoff.
  std::vector<double> largest_;
  std::size_t capacity_;
  ExponentialSum other_ratios_, likelihoods_;
};

}  // namespace jrjc::loo
