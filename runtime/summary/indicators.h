#pragma once

#include <vector>

#include "runtime/diagnostics/indicator.h"
#include "runtime/diagnostics/trace.h"
#include "runtime/summary/summarize.h"

namespace jrjc {

/// One indicator for each of several numbered things, in each chain.
class Indicators {
 public:
  explicit Indicators(Tallies tallies) {
    for (const ChainTally* tally : tallies) lengths_.push_back(tally->draws());
  }

  void mark(std::size_t thing, std::size_t chain, const ChainTally::Stay& stay) {
    if (thing >= traces_.size()) traces_.resize(thing + 1);
    std::vector<IndicatorTrace>& chains = traces_[thing];
    if (chains.empty()) chains.resize(lengths_.size(), IndicatorTrace(trace_capacity(lengths_.size())));
    for (std::int64_t i = 0; i < stay.draws; ++i) chains[chain].mark(stay.first_draw + i);
  }

  /// One more than the highest that was marked.
  [[nodiscard]] std::size_t count() const { return traces_.size(); }

  [[nodiscard]] Frequency frequency(std::size_t thing) const {
    if (thing >= traces_.size() || traces_[thing].empty()) return {.probability = 0};
    std::vector<const IndicatorTrace*> chains;
    for (const IndicatorTrace& trace : traces_[thing]) chains.push_back(&trace);
    const IndicatorSummary summary = summarize(chains, lengths_);
    return {summary.visits, summary.probability, summary.mcse,
            summary.ess,    summary.rhat,        summary.chains_visiting};
  }

 private:
  std::vector<std::vector<IndicatorTrace>> traces_;
  std::vector<std::int64_t> lengths_;
};

}  // namespace jrjc
