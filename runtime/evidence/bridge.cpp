#include "runtime/evidence/bridge.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "runtime/diagnostics/pareto.h"
#include "runtime/diagnostics/summary.h"

namespace jrjc {
namespace {

double mean(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

/// The variance over the squared mean.
double relative_variance(std::span<const double> values) {
  const double centre = mean(values);
  double squares = 0;
  for (const double value : values) squares += (value / centre - 1) * (value / centre - 1);
  return squares / static_cast<double>(values.size() - 1);
}

double effective_size(std::span<const double> chain) {
  const double size = ess_mean({&chain, 1});
  return std::isnan(size) ? 1 : std::clamp(size, 1.0, static_cast<double>(chain.size()));
}

double share_of_proposals(std::span<const double> at_posterior, std::span<const double> at_proposal) {
  const auto proposals = static_cast<double>(at_proposal.size());
  return proposals / (proposals + effective_size(at_posterior));
}

double proposal_term(double log_ratio, double estimate, double proposal_share) {
  return 1 / ((1 - proposal_share) + proposal_share * std::exp(estimate - log_ratio));
}

}  // namespace

Estimate bridge_estimate(std::span<const double> at_posterior, std::span<const double> at_proposal,
                         std::size_t group_size) {
  constexpr int most_rounds = 200;
  const double proposal_share = share_of_proposals(at_posterior, at_proposal);

  std::vector<double> posterior_terms(at_posterior.size());
  std::vector<double> proposal_terms(at_proposal.size());
  // The median, since a heavy tail gives a few ratios that are vast.
  std::vector<double> sorted(at_posterior.begin(), at_posterior.end());
  std::ranges::sort(sorted);
  double estimate = sorted[sorted.size() / 2];
  double change = 1;
  for (int round = 0; round < most_rounds && std::abs(change) > 1e-6; ++round) {
    std::ranges::transform(at_posterior, posterior_terms.begin(), [&](double log_ratio) {
      return 1 / ((1 - proposal_share) * std::exp(log_ratio - estimate) + proposal_share);
    });
    std::ranges::transform(at_proposal, proposal_terms.begin(), [&](double log_ratio) {
      return proposal_term(log_ratio, estimate, proposal_share);
    });
    change = std::log(mean(proposal_terms) / mean(posterior_terms));
    // Where the two samples hardly overlap, a whole step lands as far beyond the solution as it started.
    estimate += round < 6 ? change : change / 2;
  }
  if (!std::isfinite(estimate)) return {};
  std::vector<double> groups;
  for (std::size_t first = 0; first < proposal_terms.size(); first += group_size)
    groups.push_back(mean(std::span(proposal_terms).subspan(first, group_size)));
  const double variance = relative_variance(groups) / static_cast<double>(groups.size()) +
                          relative_variance(posterior_terms) / effective_size(posterior_terms);
  return {estimate, std::sqrt(variance)};
}

// The shape does not depend on the scale, so terms that are all but equal can have a high one.
bool has_heavy_tail(std::span<const double> at_posterior, std::span<const double> at_proposal,
                    double estimate) {
  if (!std::isfinite(estimate)) return false;
  const double proposal_share = share_of_proposals(at_posterior, at_proposal);
  std::vector<double> terms;
  for (const double log_ratio : at_proposal)
    terms.push_back(proposal_term(log_ratio, estimate, proposal_share));
  std::ranges::sort(terms);
  const auto tail = terms.end() - static_cast<std::ptrdiff_t>(pareto_tail_length(terms.size()));
  if (std::accumulate(tail, terms.end(), 0.0) < std::accumulate(terms.begin(), tail, 0.0)) return false;
  for (double& term : terms) term = std::log(term);
  return pareto_k(terms) > pareto_k_threshold(terms.size());
}

}  // namespace jrjc
