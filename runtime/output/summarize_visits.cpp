#include <algorithm>
#include <map>

#include "runtime/output/summarize.h"

namespace jrjc {
namespace {

/// How many members of a family are reported when the record does not list them.
constexpr std::size_t most_reported_members = 100;

/// One indicator for each of several things, in each chain.
class Indicators {
 public:
  Indicators(std::size_t count, Tallies tallies)
      : traces_(count * tallies.size(), IndicatorTrace(trace_capacity(tallies.size()))) {
    for (const ChainTally* tally : tallies) lengths_.push_back(tally->draws());
  }

  void mark(std::size_t thing, std::size_t chain, std::int64_t draw) {
    traces_[thing * lengths_.size() + chain].mark(draw);
  }

  [[nodiscard]] Frequency frequency(std::size_t thing) const {
    std::vector<const IndicatorTrace*> chains(lengths_.size());
    for (std::size_t chain = 0; chain < chains.size(); ++chain) {
      chains[chain] = &traces_[thing * chains.size() + chain];
    }
    const IndicatorSummary summary = summarize(chains, lengths_);
    return {summary.visits, summary.probability, summary.mcse,
            summary.ess,    summary.rhat,        summary.chains_visiting};
  }

 private:
  std::vector<IndicatorTrace> traces_;
  std::vector<std::int64_t> lengths_;
};

struct RankedModel {
  ModelRecord record;
  std::int64_t visits = 0;
};

std::vector<std::size_t> candidates_in_name(std::string_view name,
                                            const std::unordered_map<std::string_view, std::size_t>& known) {
  std::vector<std::size_t> candidates;
  for (std::size_t start = 0; start < name.size();) {
    const std::size_t end = std::min(name.find('+', start), name.size());
    if (const auto found = known.find(name.substr(start, end - start)); found != known.end()) {
      candidates.push_back(found->second);
    }
    start = end + 1;
  }
  return candidates;
}

/// The listed and the visited models, most visited first.
std::vector<RankedModel> rank_models(const SpaceRecord& space, Tallies tallies) {
  std::unordered_map<std::string_view, std::size_t> candidates;
  for (const std::string& candidate : space.candidates) candidates.emplace(candidate, candidates.size());

  std::vector<RankedModel> models;
  std::unordered_map<std::string_view, std::size_t> positions;
  for (const ModelRecord& model : space.models) {
    if (positions.emplace(model.name, models.size()).second) models.push_back({model});
  }
  for (const ChainTally* tally : tallies) {
    for (const ChainTally::VisitedModel& model : tally->models()) {
      const auto [position, is_new] = positions.try_emplace(model.name, models.size());
      if (is_new)
        models.push_back({{model.id, model.name, not_defined, candidates_in_name(model.name, candidates)}});
      models[position->second].visits += model.visits;
    }
  }
  std::ranges::stable_sort(models, std::greater(), &RankedModel::visits);
  return models;
}

/// Counts changes, transitions and round trips along one chain, given each draw's model by its rank.
class Itinerary {
 public:
  using Transitions = std::map<std::pair<std::size_t, std::size_t>, std::int64_t>;

  Itinerary(std::size_t reported, Transitions& transitions)
      : reported_(reported), transitions_(&transitions) {}

  void visit(std::size_t rank) {
    if (previous_ != none && previous_ != rank) ++changes_;
    if (previous_ < reported_ && rank < reported_) ++(*transitions_)[{previous_, rank}];
    previous_ = rank;
    if (rank > 1) return;
    if (last_of_top_two_ != none && last_of_top_two_ != rank) ++crossings_;
    last_of_top_two_ = rank;
  }

  [[nodiscard]] std::int64_t changes() const { return changes_; }
  [[nodiscard]] std::int64_t round_trips() const { return crossings_ / 2; }

 private:
  static constexpr std::size_t none = ~std::size_t{0};

  std::size_t reported_;
  Transitions* transitions_;
  std::size_t previous_ = none;
  std::size_t last_of_top_two_ = none;
  std::int64_t changes_ = 0;
  std::int64_t crossings_ = 0;
};

}  // namespace

void summarize_visits(const SpaceRecord& space, Tallies tallies, RunSummary& summary) {
  const std::vector<RankedModel> models = rank_models(space, tallies);
  summary.models_visited = static_cast<std::size_t>(
      std::ranges::count_if(models, [](const RankedModel& model) { return model.visits > 0; }));
  if (space.kind == SpaceKind::Single) {
    const Frequency always{.visits = summary.draws, .probability = 1, .chains_visiting = summary.chains};
    summary.models.push_back({models[0].record.id, models[0].record.name, 1, always});
    return;
  }

  std::unordered_map<std::string_view, std::size_t> rank_of_name;
  for (const RankedModel& model : models) rank_of_name.emplace(model.record.name, rank_of_name.size());
  const std::size_t reported = std::min(models.size(), std::max(space.models.size(), most_reported_members));
  Indicators occupancy(reported, tallies);
  Indicators inclusion(space.candidates.size(), tallies);
  Itinerary::Transitions transitions;
  for (std::size_t chain = 0; chain < tallies.size(); ++chain) {
    std::vector<std::size_t> ranks;
    for (const ChainTally::VisitedModel& model : tallies[chain]->models())
      ranks.push_back(rank_of_name.at(model.name));
    Itinerary itinerary(reported, transitions);
    std::int64_t draw = 0;
    tallies[chain]->replay_models([&](std::uint32_t model) {
      const std::size_t rank = ranks[model];
      itinerary.visit(rank);
      if (rank < reported) occupancy.mark(rank, chain, draw);
      for (const std::size_t candidate : models[rank].record.candidates)
        inclusion.mark(candidate, chain, draw);
      ++draw;
    });
    summary.model_changes += itinerary.changes();
    summary.round_trips += itinerary.round_trips();
  }

  for (std::size_t rank = 0; rank < reported; ++rank) {
    const ModelRecord& model = models[rank].record;
    summary.models.push_back({model.id, model.name, model.prior, occupancy.frequency(rank)});
  }
  for (std::size_t candidate = 0; candidate < space.candidates.size(); ++candidate) {
    summary.inclusion.push_back({space.candidates[candidate], inclusion.frequency(candidate)});
  }
  for (const auto& [ranks, count] : transitions) {
    summary.transitions.push_back({models[ranks.first].record.id, models[ranks.second].record.id, count});
  }
}

}  // namespace jrjc
