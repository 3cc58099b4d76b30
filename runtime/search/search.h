#pragma once

// Finds where a posterior's mass lies. What it finds only proposes: the density decides every step.

#include <functional>
#include <string>
#include <vector>

#include "runtime/approx/mixture.h"
#include "runtime/search/chart.h"

namespace jrjc::search {

struct Result {
  /// An approximation of the whole posterior, in the scores of `chart`. It has no components where there is
  /// one mode, which a kernel that follows the gradient can learn as well.
  Chart chart;
  Mixture mixture;
  /// How often a draw of the mixture is accepted.
  double acceptance = 0;
  /// Points of the posterior, from each half of the search in turn. Empty if a chain may start anywhere.
  std::vector<std::vector<double>> starts;
  /// Empty if the search can be trusted. Otherwise what is unresolved, as a clause.
  std::string doubt;

  [[nodiscard]] bool has_mixture() const { return !mixture.components().empty(); }
  void transfer(Archive& archive);
};

/// `progress` is given shares from 0 to 1, on any thread.
Result run(const Problem& problem, const std::function<void(double)>& progress);

}  // namespace jrjc::search
