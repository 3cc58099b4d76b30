#include "runtime/output/summarize.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>
#include <tuple>

#include "runtime/system/threads.h"

namespace jrjc {
namespace {

static_assert(QuantitySummary::probabilities == summary_probabilities);

/// One quantity in every chain: null where a chain never had it.
struct Pooled {
  Column column;
  std::vector<const ChainTally::Quantity*> chains;
};

/// The numbers among the indices of `L[2,1]`, the last first, which is the order of a draw.
std::vector<std::int64_t> reversed_indices(std::string_view name) {
  std::vector<std::int64_t> indices;
  for (std::size_t mark = name.find('['); mark != std::string_view::npos; mark = name.find(',', mark + 1)) {
    std::from_chars(name.data() + mark + 1, name.data() + name.size(), indices.emplace_back());
  }
  std::ranges::reverse(indices);
  return indices;
}

/// By kind, then by variable, then by index, whichever model first showed them.
std::vector<Pooled> pool_quantities(Tallies tallies) {
  std::vector<Pooled> pooled;
  std::unordered_map<std::string_view, std::size_t> positions;
  std::unordered_map<std::string_view, std::size_t> variables;
  std::vector<std::tuple<ValueKind, std::size_t, std::vector<std::int64_t>, std::size_t>> keys;
  for (std::size_t chain = 0; chain < tallies.size(); ++chain) {
    for (const ChainTally::Quantity& quantity : tallies[chain]->quantities()) {
      const std::string_view name = quantity.column.name;
      const auto [position, is_new] = positions.try_emplace(name, pooled.size());
      if (is_new) {
        const std::size_t variable =
            variables.try_emplace(name.substr(0, name.find('[')), variables.size()).first->second;
        keys.emplace_back(quantity.column.kind, variable, reversed_indices(name), pooled.size());
        pooled.push_back({quantity.column, std::vector<const ChainTally::Quantity*>(tallies.size())});
      }
      pooled[position->second].chains[chain] = &quantity;
    }
  }
  std::ranges::sort(keys);
  std::vector<Pooled> sorted;
  sorted.reserve(pooled.size());
  for (const auto& key : keys) sorted.push_back(std::move(pooled[std::get<3>(key)]));
  return sorted;
}

QuantitySummary summarize_traces(const Column& column, std::span<const Trace* const> traces) {
  const Summary summary = summarize(traces);
  return {.name = column.name,
          .kind = column.kind,
          .draws = summary.draws,
          .mean = summary.mean,
          .sd = summary.sd,
          .mcse = summary.mcse,
          .quantiles = summary.quantiles,
          .rhat = summary.rhat,
          .ess_bulk = summary.ess_bulk,
          .ess_tail = summary.ess_tail,
          .stride = summary.stride,
          .averaged_mean = {summary.mean, summary.mcse},
          .averaged_sd = summary.sd};
}

QuantitySummary summarize_quantity(const Pooled& quantity, std::span<const std::int64_t> lengths) {
  std::vector<const Trace*> traces;
  std::vector<const IndicatorTrace*> presences;
  for (const ChainTally::Quantity* chain : quantity.chains) {
    if (chain != nullptr) traces.push_back(&chain->values);
    presences.push_back(chain != nullptr ? &chain->presence : nullptr);
  }
  QuantitySummary summary = summarize_traces(quantity.column, traces);
  const std::int64_t all = std::reduce(lengths.begin(), lengths.end());
  if (summary.draws == all) return summary;

  const double share = static_cast<double>(summary.draws) / static_cast<double>(all);
  const double spread = summary.draws > 1 ? summary.sd : 0;
  const double error = spread == 0 ? 0 : summary.mcse;
  summary.presence = share;
  summary.averaged_sd = std::sqrt(share) * std::hypot(spread, std::sqrt(1 - share) * summary.mean);
  summary.averaged_mean = {share * summary.mean,
                           std::hypot(share * error, summary.mean * summarize(presences, lengths).mcse)};
  return summary;
}

void summarize_quantities(Tallies tallies, RunSummary& summary) {
  std::vector<std::int64_t> lengths;
  std::vector<const Trace*> log_joints;
  for (const ChainTally* tally : tallies) {
    lengths.push_back(tally->draws());
    log_joints.push_back(&tally->log_joint());
  }
  const std::vector<Pooled> pooled = pool_quantities(tallies);
  summary.quantities.resize(pooled.size());
  in_parallel(pooled.size() + 1, available_cores(), [&](std::size_t i) {
    if (i < pooled.size()) {
      summary.quantities[i] = summarize_quantity(pooled[i], lengths);
    } else {
      summary.log_joint = summarize_traces({"log_joint"}, log_joints);
    }
  });
}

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
  for (QuantitySummary& quantity : summary.quantities) quantity.rhat = not_defined;
  summary.log_joint.rhat = not_defined;
}

}  // namespace

bool RunSummary::reliable() const { return std::ranges::none_of(warnings, &Warning::serious); }

RunSummary summarize_run(const RunRecord& record, Tallies tallies) {
  RunSummary summary{.kind = record.space.kind, .chains = tallies.size()};
  for (const ChainTally* tally : tallies) summary.draws += tally->draws();
  add_up_chains(record, summary);
  summarize_quantities(tallies, summary);
  summarize_visits(record.space, tallies, summary);
  if (summary.chains == 1 && summary.kind != SpaceKind::Single) withhold_rhat(summary);
  add_warnings(record, summarize_evidence(record, summary), summary);
  std::ranges::stable_partition(summary.warnings, &Warning::serious);
  return summary;
}

}  // namespace jrjc
