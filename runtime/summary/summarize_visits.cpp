#include <algorithm>
#include <cmath>
#include <map>

#include "runtime/summary/indicators.h"
#include "runtime/summary/thresholds.h"

namespace jrjc {
namespace {

/// How many members of a family are reported when the record does not list them.
constexpr std::size_t most_reported_members = 100;

/// Counts changes, transitions and round trips along one chain, given each stay's model by its rank.
class TransitionCounter {
 public:
  using Transitions = std::map<std::pair<std::size_t, std::size_t>, std::int64_t>;

  /// The rank of a model that is not reported.
  static constexpr std::size_t unranked = ~std::size_t{0};

  explicit TransitionCounter(Transitions& transitions) : transitions_(&transitions) {}

  void visit(std::size_t rank, std::int64_t draws) {
    ++stays_;
    if (rank != unranked && previous_ != unranked) ++(*transitions_)[{previous_, rank}];
    if (rank != unranked && draws > 1) (*transitions_)[{rank, rank}] += draws - 1;
    previous_ = rank;
    if (rank > 1) return;
    if (last_of_top_two_ != unranked && last_of_top_two_ != rank) ++crossings_;
    last_of_top_two_ = rank;
  }

  [[nodiscard]] std::int64_t changes() const { return stays_ - 1; }
  [[nodiscard]] std::int64_t round_trips() const { return crossings_ / 2; }

 private:
  Transitions* transitions_;
  std::size_t previous_ = unranked;
  std::size_t last_of_top_two_ = unranked;
  std::int64_t stays_ = 0;
  std::int64_t crossings_ = 0;
};

std::span<const std::size_t> candidates_of(const ModelKey& key, const SpaceRecord& space) {
  if (space.kind == SpaceKind::Subset) return key;
  if (space.kind == SpaceKind::Listed && key.at(0) < space.models.size())
    return space.models[key[0]].candidates;
  return {};
}

double entry_or_undefined(std::span<const double> values, std::size_t i) {
  return i < values.size() ? values[i] : not_defined;
}

double prior_of(const ModelKey& subset, const SubsetRecord& record) {
  double log_prior = entry_or_undefined(record.by_size, subset.size());
  for (const std::size_t candidate : subset)
    log_prior += record.log_odds.empty() ? 0 : record.log_odds[candidate];
  return std::exp(log_prior);
}

std::vector<SizeSummary> summarize_sizes(const Indicators& indicators, std::span<const double> prior) {
  std::vector<SizeSummary> sizes;
  for (std::size_t size = 0; size < std::max(indicators.count(), prior.size()); ++size) {
    const SizeSummary entry{static_cast<std::int64_t>(size), entry_or_undefined(prior, size),
                            indicators.frequency(size)};
    if (entry.posterior.visits > 0 || entry.prior >= thresholds.negligible) sizes.push_back(entry);
  }
  return sizes;
}

}  // namespace

void summarize_visits(const SpaceRecord& space, Tallies tallies, std::size_t threads, RunSummary& summary) {
  std::vector<ModelSummary>& models = summary.models = rank_models(space, tallies, summary);
  if (space.kind == SpaceKind::Single) {
    models.resize(1);
    models[0].prior = 1;
    models[0].posterior = {.visits = summary.draws, .probability = 1, .chains_visiting = summary.chains};
    return;
  }
  models.resize(std::min(models.size(), std::max(space.models.size(), most_reported_members)));
  std::unordered_map<ModelKey, std::size_t, ModelKeyHash> ranks;
  for (const ModelSummary& model : models) ranks.emplace(model.key, ranks.size());
  for (ModelSummary& model : models) {
    if (space.kind == SpaceKind::Subset && std::isnan(model.prior))
      model.prior = prior_of(model.key, space.subsets);
  }

  Indicators occupancy(tallies);
  Indicators inclusion(tallies);
  Indicators sizes(tallies);
  TransitionCounter::Transitions transitions;
  for (std::size_t chain = 0; chain < tallies.size(); ++chain) {
    TransitionCounter counter(transitions);
    tallies[chain]->replay_models([&](const ChainTally::Stay& stay) {
      const auto rank = ranks.find(stay.key);
      counter.visit(rank == ranks.end() ? TransitionCounter::unranked : rank->second, stay.draws);
      if (rank != ranks.end()) occupancy.mark(rank->second, chain, stay);
      for (const std::size_t candidate : candidates_of(stay.key, space))
        inclusion.mark(candidate, chain, stay);
      if (space.kind == SpaceKind::Subset) sizes.mark(stay.key.size(), chain, stay);
    });
    summary.model_changes += counter.changes();
    summary.round_trips += counter.round_trips();
  }

  for (std::size_t rank = 0; rank < models.size(); ++rank) models[rank].posterior = occupancy.frequency(rank);
  summary.inclusion.resize(space.candidates.size());
  in_parallel(space.candidates.size(), threads, [&](std::size_t i) {
    summary.inclusion[i] = {space.candidates[i], inclusion.frequency(i),
                            entry_or_undefined(space.inclusion_prior, i)};
  });
  summary.sizes = summarize_sizes(sizes, space.size_prior);
  for (const auto& [pair, count] : transitions) {
    summary.transitions.push_back({models[pair.first].id, models[pair.second].id, count});
  }
}

}  // namespace jrjc
