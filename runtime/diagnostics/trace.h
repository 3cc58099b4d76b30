#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "runtime/diagnostics/summary.h"

namespace jrjc {

/// The capacity for each of `chains` traces with which up to 100,000 draws in all are summarised exactly.
std::size_t trace_capacity(std::size_t chains);

/// One chain's draws of one quantity, in bounded memory. It holds them all up to its capacity. From there on
/// it holds exact moments, the sums of consecutive batches, and an evenly thinned series.
class Trace {
 public:
  explicit Trace(std::size_t capacity);

  void add(double value);

  [[nodiscard]] std::int64_t count() const { return count_; }
  /// Every `stride`-th draw, from the first.
  [[nodiscard]] std::span<const double> values() const { return values_; }
  [[nodiscard]] std::int64_t stride() const { return stride_; }

 private:
  friend Summary summarize(std::span<const Trace* const> chains);

  void halve();

  std::size_t capacity_;
  std::int64_t count_ = 0;
  std::int64_t stride_ = 1;
  std::vector<double> values_;
  /// Sums are of differences from the first draw. The wider type holds the square of any double.
  double origin_ = 0;
  long double squares_ = 0;
  std::vector<double> batch_sums_;
};

/// A null trace stands for a chain with no draws.
Summary summarize(std::span<const Trace* const> chains);

}  // namespace jrjc
