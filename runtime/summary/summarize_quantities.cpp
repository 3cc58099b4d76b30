#include <algorithm>
#include <charconv>
#include <cmath>
#include <tuple>
#include <utility>

#include "runtime/diagnostics/indicator.h"
#include "runtime/diagnostics/ranks.h"
#include "runtime/diagnostics/trace.h"
#include "runtime/summary/summarize.h"

namespace jrjc {
namespace {

static_assert(QuantitySummary::probabilities == summary_probabilities);

/// One quantity in every chain: null where a chain never had it.
struct Pooled {
  Column column;
  std::vector<const ChainTally::Quantity*> chains;
};

/// For each chain, whether each of its draws counts.
using DrawMask = std::vector<std::vector<bool>>;

using Positions = std::unordered_map<std::string_view, std::int64_t>;

/// The indices of `L[2,1]`, the last first, which is the order of a draw. A candidate counts as its position.
std::vector<std::int64_t> reversed_indices(std::string_view name, const Positions& candidates) {
  std::vector<std::int64_t> indices;
  for (std::size_t mark = name.find('['); mark != std::string_view::npos; mark = name.find(',', mark + 1)) {
    const std::string_view rest = name.substr(mark + 1);
    const std::string_view index = rest.substr(0, rest.find_first_of(",]"));
    // The entries of a group are `site.1`, `site.2` and so on.
    const std::size_t dot =
        candidates.contains(index) ? index.size() : std::min(index.rfind('.'), index.size());
    const auto candidate = candidates.find(index.substr(0, dot));
    const std::string_view number =
        candidate == candidates.end() ? index : index.substr(std::min(dot + 1, index.size()));
    std::from_chars(number.begin(), number.end(), indices.emplace_back());
    indices.push_back(candidate == candidates.end() ? std::exchange(indices.back(), 0) : candidate->second);
  }
  std::ranges::reverse(indices);
  return indices;
}

/// By kind, then by variable, then by index. Variables that are candidates come last, in their declared
/// order, whichever model first showed them.
std::vector<Pooled> pool_quantities(Tallies tallies, std::span<const InclusionSummary> inclusion) {
  Positions candidates;
  for (const InclusionSummary& entry : inclusion) candidates.emplace(entry.candidate, candidates.size() + 1);
  std::vector<Pooled> pooled;
  std::unordered_map<std::string_view, std::size_t> positions;
  std::unordered_map<std::string_view, std::size_t> variables;
  std::vector<std::tuple<ValueKind, std::int64_t, std::size_t, std::vector<std::int64_t>, std::size_t>> keys;
  for (std::size_t chain = 0; chain < tallies.size(); ++chain) {
    for (const ChainTally::Quantity& quantity : tallies[chain]->quantities()) {
      const std::string_view name = quantity.column.name;
      const auto [position, is_new] = positions.try_emplace(name, pooled.size());
      if (is_new) {
        const std::string_view variable = name.substr(0, name.find('['));
        const auto candidate = candidates.find(variable);
        keys.emplace_back(quantity.column.kind, candidate == candidates.end() ? 0 : candidate->second,
                          variables.try_emplace(variable, variables.size()).first->second,
                          reversed_indices(name, candidates), pooled.size());
        pooled.push_back({quantity.column, std::vector<const ChainTally::Quantity*>(tallies.size())});
      }
      pooled[position->second].chains[chain] = &quantity;
    }
  }
  std::ranges::sort(keys);
  std::vector<Pooled> sorted;
  sorted.reserve(pooled.size());
  for (const auto& key : keys) sorted.push_back(std::move(pooled[std::get<4>(key)]));
  return sorted;
}

template <class Item>
std::vector<const Item*> pointers_to(const std::vector<Item>& items) {
  std::vector<const Item*> pointers(items.size());
  std::ranges::transform(items, pointers.begin(), [](const Item& item) { return &item; });
  return pointers;
}

/// Of the traces' values, which are those of a `share` of the draws, together with zeros for the rest.
auto quantiles_with_zeros(std::span<const Trace> traces, double share) {
  std::int64_t stride = 1;
  for (const Trace& trace : traces) stride = std::max(stride, trace.stride());
  std::vector<double> values;
  for (const Trace& trace : traces) {
    for (std::size_t i = 0; i < trace.values().size(); i += static_cast<std::size_t>(stride / trace.stride()))
      values.push_back(trace.values()[i]);
  }
  sort_values(values);
  const auto negative = static_cast<double>(std::ranges::lower_bound(values, 0.0) - values.begin());
  const auto count = static_cast<double>(values.size());
  const double zeros = std::round(count / share) - count;
  const auto at = [&](double rank) {
    if (rank >= negative && rank < negative + zeros) return 0.0;
    return values[static_cast<std::size_t>(rank < negative ? rank : rank - zeros)];
  };
  auto quantiles = summary_probabilities;
  for (double& quantile : quantiles) {
    const double rank = quantile * (count + zeros - 1);
    quantile = std::lerp(at(std::floor(rank)), at(std::ceil(rank)), rank - std::floor(rank));
  }
  return quantiles;
}

/// Over the draws that have it and, unless `mask` is empty, count.
QuantitySummary summarize_values(const Pooled& quantity, Tallies tallies, const DrawMask& mask = {}) {
  std::vector<Trace> traces(tallies.size(), Trace(trace_capacity(tallies.size())));
  for (std::size_t chain = 0; chain < tallies.size(); ++chain) {
    if (quantity.chains[chain] == nullptr) continue;
    tallies[chain]->replay(*quantity.chains[chain], [&](std::int64_t draw, double value) {
      if (mask.empty() || mask[chain][static_cast<std::size_t>(draw)]) traces[chain].add(value);
    });
  }
  const Summary summary = summarize(pointers_to(traces));
  std::int64_t all_draws = 0;
  for (const ChainTally* tally : tallies) all_draws += tally->draws();
  const bool has_zeros = mask.empty() && summary.draws < all_draws && std::isfinite(summary.mean);
  return {.name = quantity.column.name,
          .kind = quantity.column.kind,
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
          .averaged_sd = summary.sd,
          .averaged_quantiles = has_zeros ? quantiles_with_zeros(traces, static_cast<double>(summary.draws) /
                                                                             static_cast<double>(all_draws))
                                          : summary.quantiles};
}

IndicatorSummary summarize_presence(const Pooled& quantity, Tallies tallies) {
  std::vector<IndicatorTrace> traces(tallies.size(), IndicatorTrace(trace_capacity(tallies.size())));
  std::vector<std::int64_t> lengths;
  for (std::size_t chain = 0; chain < tallies.size(); ++chain) {
    lengths.push_back(tallies[chain]->draws());
    if (quantity.chains[chain] == nullptr) continue;
    tallies[chain]->replay(*quantity.chains[chain],
                           [&](std::int64_t draw, double /*value*/) { traces[chain].mark(draw); });
  }
  return summarize(pointers_to(traces), lengths);
}

/// Takes the errors of the presence and of the mean given presence to be independent.
void average_with_zeros(const IndicatorSummary& presence, QuantitySummary& summary) {
  const double share = presence.probability;
  const double spread = summary.draws > 1 ? summary.sd : 0;
  // Too few draws for an ESS count as one.
  const double error = std::isnan(summary.mcse) ? spread : summary.mcse;
  summary.presence = share;
  summary.averaged_sd = std::sqrt(share) * std::hypot(spread, std::sqrt(1 - share) * summary.mean);
  summary.averaged_mean = {share * summary.mean, std::hypot(share * error, summary.mean * presence.mcse)};
}

std::vector<QuantitySummary> summarize_in_model(std::span<const Pooled> pooled, Tallies tallies,
                                                const ModelKey& model, std::size_t threads) {
  DrawMask mask;
  for (const ChainTally* tally : tallies) {
    std::vector<bool>& counts = mask.emplace_back();
    tally->replay_models([&](const ChainTally::Stay& stay) {
      counts.insert(counts.end(), static_cast<std::size_t>(stay.draws), stay.key == model);
    });
  }
  std::vector<QuantitySummary> summaries(pooled.size());
  in_parallel(pooled.size(), threads,
              [&](std::size_t i) { summaries[i] = summarize_values(pooled[i], tallies, mask); });
  std::erase_if(summaries, [](const QuantitySummary& quantity) { return quantity.draws == 0; });
  return summaries;
}

}  // namespace

void summarize_quantities(Tallies tallies, std::size_t threads, RunSummary& summary) {
  Pooled log_joint{tallies.front()->log_joint().column};
  for (const ChainTally* tally : tallies) log_joint.chains.push_back(&tally->log_joint());
  const std::vector<Pooled> pooled = pool_quantities(tallies, summary.inclusion);
  summary.quantities.resize(pooled.size());
  in_parallel(pooled.size() + 1, threads, [&](std::size_t i) {
    if (i == pooled.size()) {
      summary.log_joint = summarize_values(log_joint, tallies);
      return;
    }
    QuantitySummary& quantity = summary.quantities[i] = summarize_values(pooled[i], tallies);
    if (quantity.draws < summary.draws) average_with_zeros(summarize_presence(pooled[i], tallies), quantity);
  });
  if (summary.kind == SpaceKind::Count) {
    summary.top_model_quantities = summarize_in_model(pooled, tallies, summary.models.front().key, threads);
  }
}

}  // namespace jrjc
