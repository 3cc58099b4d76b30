#include <algorithm>
#include <tuple>

#include "runtime/summary/summarize.h"

namespace jrjc {
namespace {

constexpr std::size_t most_counters = 1 << 14;

struct Counter {
  ModelRecord model;
  /// Breaks ties.
  std::size_t serial;
  std::int64_t visits = 0;
};

using Counters = std::unordered_map<ModelKey, Counter, ModelKeyHash>;

/// Takes the median count from every model, and forgets those that have none left unless they are among the
/// first `listed` (after Misra and Gries 1982).
void make_room(Counters& counters, std::size_t listed) {
  std::vector<std::int64_t> counts;
  for (const auto& [key, counter] : counters) {
    if (counter.serial >= listed) counts.push_back(counter.visits);
  }
  const auto median = counts.begin() + std::ssize(counts) / 2;
  std::ranges::nth_element(counts, median);
  for (auto& [key, counter] : counters) counter.visits -= *median;
  std::erase_if(counters,
                [&](const auto& entry) { return entry.second.serial >= listed && entry.second.visits <= 0; });
}

void count_again(Tallies tallies, Counters& counters) {
  for (auto& [key, counter] : counters) counter.visits = 0;
  for (const ChainTally* tally : tallies) {
    tally->replay_models([&](const ChainTally::Stay& stay) {
      if (const auto found = counters.find(stay.key); found != counters.end()) {
        found->second.visits += stay.draws;
      }
    });
  }
}

}  // namespace

std::vector<ModelSummary> rank_models(const SpaceRecord& space, Tallies tallies, RunSummary& summary) {
  Counters counters;
  for (std::size_t i = 0; i < space.models.size(); ++i) {
    counters.try_emplace(space.key_of(i), Counter{space.models[i], counters.size()});
  }
  const std::size_t listed = counters.size();
  std::size_t serial = listed;
  for (const ChainTally* tally : tallies) {
    tally->replay_models([&](const ChainTally::Stay& stay) {
      auto found = counters.find(stay.key);
      if (found == counters.end()) {
        if (counters.size() == listed + most_counters) {
          make_room(counters, listed);
          summary.more_models_visited = true;
        }
        found = counters
                    .emplace(stay.key,
                             Counter{{stay.model_id, std::string(stay.model_name), not_defined}, serial++})
                    .first;
      }
      found->second.visits += stay.draws;
    });
  }
  if (summary.more_models_visited) count_again(tallies, counters);

  std::vector<const Counters::value_type*> entries;
  for (const auto& entry : counters) entries.push_back(&entry);
  std::ranges::sort(
      entries, {}, [](const auto* entry) { return std::tuple(-entry->second.visits, entry->second.serial); });
  std::vector<ModelSummary> models;
  for (const auto* entry : entries) {
    const auto& [key, counter] = *entry;
    models.push_back({.id = counter.model.id,
                      .name = counter.model.name,
                      .prior = counter.model.prior,
                      .posterior = {counter.visits},
                      .key = key,
                      .divisors = counter.model.divisors});
    if (counter.visits > 0) ++summary.models_visited;
  }
  if (summary.more_models_visited) summary.models_visited = most_counters;
  return models;
}

}  // namespace jrjc
