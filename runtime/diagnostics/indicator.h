#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "runtime/diagnostics/summary.h"

namespace jrjc {

/// An indicator that never changes has a probability of 0 or 1, and nothing else is defined.
struct IndicatorSummary {
  std::int64_t visits = 0;
  double probability = undefined;
  double mcse = undefined;
  double ess = undefined;
  double rhat = undefined;
  /// The number of chains with a visit.
  std::size_t chains_visiting = 0;
};

/// The draws of one chain at which something holds, such as being in a model. Time and memory grow with the
/// draws that are marked, and memory stops growing when the chain passes `capacity` draws.
class IndicatorTrace {
 public:
  explicit IndicatorTrace(std::size_t capacity) : capacity_(capacity) {}

  /// `draw` counts from 0 and increases from call to call.
  void mark(std::int64_t draw);

  [[nodiscard]] std::int64_t visits() const { return visits_; }

 private:
  friend IndicatorSummary summarize(std::span<const IndicatorTrace* const> chains,
                                    std::span<const std::int64_t> lengths);

  struct Batch {
    std::uint32_t index;
    std::uint32_t visits;
  };

  void halve();
  /// The share of marked draws in each whole batch of 2 to the power `bits`.
  [[nodiscard]] std::vector<double> batch_means(int bits, std::int64_t length) const;

  std::size_t capacity_;
  std::int64_t visits_ = 0;
  /// A batch is 2 to this power draws.
  int batch_bits_ = 0;
  std::vector<Batch> batches_;
};

/// `lengths` has the number of draws in each chain. A null trace stands for a chain with no visit.
IndicatorSummary summarize(std::span<const IndicatorTrace* const> chains,
                           std::span<const std::int64_t> lengths);

}  // namespace jrjc
