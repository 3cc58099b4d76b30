#include "runtime/diagnostics/summary.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "runtime/diagnostics/ranks.h"
#include "runtime/diagnostics/split_chains.h"

namespace jrjc {
namespace {

/// A power of two near the greatest magnitude. Dividing by it is exact, and keeps squares within range.
double unit_of(std::span<const double> values) {
  double greatest = 0;
  for (const double value : values) greatest = std::max(greatest, std::abs(value));
  return std::isnormal(greatest) ? std::ldexp(1.0, std::ilogb(greatest)) : 1;
}

double ess_of(SplitChains chains) {
  const Variances variances = centre(chains);
  return effective_size(chains, variances);
}

/// Type 7 of Hyndman and Fan (1996), which is R's default, and with R's rounding.
double quantile(const std::vector<double>& sorted, double probability) {
  const double position = 1 + static_cast<double>(sorted.size() - 1) * probability;
  const double below = sorted[static_cast<std::size_t>(std::floor(position)) - 1];
  const double above = sorted[static_cast<std::size_t>(std::ceil(position)) - 1];
  const double share = position - std::floor(position);
  return below == above ? below : (1 - share) * below + share * above;
}

double quantile_ess(SplitChains chains, double cut) {
  for (double& value : chains.values) value = value <= cut ? 1 : 0;
  return ess_of(std::move(chains));
}

void set_moments(const std::vector<double>& values, Summary& summary) {
  const double unit = unit_of(values);
  const double origin = std::isfinite(values[0]) ? values[0] / unit : 0;
  const auto count = static_cast<double>(values.size());
  double sum = 0, squares = 0;
  for (const double value : values) sum += value / unit - origin;
  const double shift = sum / count;
  for (const double value : values) squares += std::pow(value / unit - origin - shift, 2);
  summary.mean = (origin + shift) * unit;
  summary.sd = std::sqrt(squares / (count - 1)) * unit;
}

void set_quantiles(const std::vector<double>& sorted, Summary& summary) {
  std::ranges::transform(summary_probabilities, summary.quantiles.begin(),
                         [&](double probability) { return quantile(sorted, probability); });
}

}  // namespace

double ess_mean(ChainDraws chains) {
  SplitChains split(chains);
  const double unit = unit_of(split.values);
  for (double& value : split.values) value /= unit;
  return ess_of(std::move(split));
}

Summary summarize(ChainDraws chains) {
  std::vector<double> values;
  for (const std::span<const double> chain : chains) values.insert(values.end(), chain.begin(), chain.end());
  Summary summary{.draws = std::ssize(values)};
  if (values.empty() || std::ranges::any_of(values, [](double value) { return std::isnan(value); }))
    return summary;
  set_moments(values, summary);
  if (!(summary.sd > 0)) {
    sort_values(values);
    set_quantiles(values, summary);
    return summary;
  }
  summary.mcse = summary.sd / std::sqrt(ess_mean(chains));

  SplitChains split(chains);
  const Ranks ranks(split.values);
  // The quantiles are those of all draws, also of any that splitting left out.
  if (split.values.size() == values.size()) {
    values = ranks.sorted_values();
  } else {
    sort_values(values);
  }
  set_quantiles(values, summary);

  // A statistic that is defined for only one of its two series is that one's.
  summary.ess_tail =
      std::fmin(quantile_ess(split, quantile(values, 0.05)), quantile_ess(split, quantile(values, 0.95)));
  ranks.scores(split.values);
  const Variances bulk = centre(split);
  summary.ess_bulk = effective_size(split, bulk);
  ranks.folded_scores(quantile(values, 0.5), split.values);
  summary.rhat = std::fmax(bulk.rhat(), centre(split).rhat());
  return summary;
}

}  // namespace jrjc
