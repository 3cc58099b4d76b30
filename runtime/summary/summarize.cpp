#include "runtime/summary/summarize.h"

#include <algorithm>

namespace jrjc {
namespace {

void add_up_chains(const RunRecord& record, RunSummary& summary) {
  std::unordered_map<std::string, std::size_t> positions;
  for (const ChainRecord& chain : record.chains) {
    summary.kernel_steps += chain.health.steps;
    summary.evaluations += chain.health.evaluations;
    summary.divergences += chain.health.divergences;
    summary.max_depth_hits += chain.health.max_depth_hits;
    for (const MoveCounts& move : chain.moves) {
      const auto [position, is_new] = positions.try_emplace(move.name, summary.moves.size());
      if (is_new) summary.moves.push_back({move.name});
      MoveCounts& total = summary.moves[position->second];
      total.attempts += move.attempts;
      total.accepts += move.accepts;
      total.invalid += move.invalid;
    }
  }
}

/// The halves of one chain may agree while it has never seen most of a model space.
void withhold_rhat(RunSummary& summary) {
  for (ModelSummary& model : summary.models) model.posterior.rhat = not_defined;
  for (InclusionSummary& candidate : summary.inclusion) candidate.inclusion.rhat = not_defined;
  for (SizeSummary& size : summary.sizes) size.posterior.rhat = not_defined;
  for (QuantitySummary& quantity : summary.quantities) quantity.rhat = not_defined;
  for (QuantitySummary& quantity : summary.top_model_quantities) quantity.rhat = not_defined;
  summary.log_joint.rhat = not_defined;
}

}  // namespace

bool RunSummary::reliable() const { return std::ranges::none_of(warnings, &Warning::serious); }

RunSummary summarize_run(const RunRecord& record, Tallies tallies, std::size_t threads) {
  RunSummary summary{
      .kind = record.space.kind, .chains = tallies.size(), .likelihood = record.space.likelihood};
  for (const ChainTally* tally : tallies) summary.draws += tally->draws();
  add_up_chains(record, summary);
  summarize_visits(record.space, tallies, threads, summary);
  summarize_quantities(tallies, threads, summary);
  if (summary.chains == 1 && summary.kind != SpaceKind::Single) withhold_rhat(summary);
  add_warnings(record, summarize_evidence(record, summary), summary);
  add_divisors(record.space, summary);
  add_inclusion_factors(record.space, tallies, summary);
  use_reference(record.space.reference, summary);
  summary.loo = record.loo;
  summary.warnings.insert(summary.warnings.end(), record.loo_warnings.begin(), record.loo_warnings.end());
  std::ranges::stable_partition(summary.warnings, &Warning::serious);
  return summary;
}

}  // namespace jrjc
