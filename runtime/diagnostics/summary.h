#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <span>

namespace jrjc {

/// The draws of one quantity, a series for each chain. Lengths may differ, as they do for a parameter that is
/// present in only some models.
using ChainDraws = std::span<const std::span<const double>>;

/// The value of a statistic that the draws do not define: they are too few, constant or not finite.
inline constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

inline constexpr std::array<double, 5> summary_probabilities{0.025, 0.05, 0.5, 0.95, 0.975};

/// The estimates of Vehtari, Gelman, Simpson, Carpenter and Buerkner (2021), as R's `posterior` computes
/// them.
struct Summary {
  std::int64_t draws = 0;
  double mean = undefined;
  double sd = undefined;
  /// Of the mean.
  double mcse = undefined;
  /// At `summary_probabilities`.
  std::array<double, summary_probabilities.size()> quantiles{undefined, undefined, undefined, undefined,
                                                             undefined};
  /// Chains are split, so one chain has an R-hat too.
  double rhat = undefined;
  double ess_bulk = undefined;
  double ess_tail = undefined;
  /// Above 1, the quantiles, R-hat and ESS come from every `stride`-th draw, and the ESS is a lower bound.
  std::int64_t stride = 1;
};

Summary summarize(ChainDraws chains);

/// The effective sample size for the mean, from split chains.
double ess_mean(ChainDraws chains);

}  // namespace jrjc
