#include "runtime/evidence/combine.h"

#include <cmath>

namespace jrjc {

CombinedEstimate combine(std::span<const Estimate> estimates) {
  // A smaller spread of log evidences moves no probability by much, whatever errors were claimed.
  constexpr double negligible_spread = 0.05;
  if (estimates.size() == 1) return {estimates[0]};
  const auto count = static_cast<double>(estimates.size());
  double mean = 0;
  double claimed = 0;
  for (const Estimate& estimate : estimates) {
    mean += estimate.value / count;
    claimed += estimate.mcse * estimate.mcse / count;
  }
  double observed = 0;
  for (const Estimate& estimate : estimates) observed += std::pow(estimate.value - mean, 2) / (count - 1);

  // A quantile of a chi-square over its degrees of freedom (Wilson and Hilferty 1931).
  const auto limit = [&](double z) {
    const double variance = 2 / (9 * (count - 1));
    return std::pow(1 - variance + z * std::sqrt(variance), 3);
  };
  const double variance = observed > claimed * limit(3) ? observed : claimed;
  return {{mean, std::sqrt(variance / count)},
          observed > claimed * limit(disagreement) && observed > negligible_spread * negligible_spread};
}

}  // namespace jrjc
