#pragma once

#include <cstdint>

#include "runtime/kernels/state.h"
#include "support/archive.h"

namespace jrjc {

/// Steers a step size to a target rate of acceptance, by stochastic approximation of its logarithm. The gain
/// falls only when the error changes sign (Kesten 1958), so a size that is wrong by many orders of magnitude
/// is mended in a few dozen steps.
class ScaleTuner {
 public:
  explicit ScaleTuner(double step_size = 1, double target = 0.8);

  /// Forgets the past and starts from `step_size`.
  void restart(double step_size);
  /// Starts again from the settled size, expecting the right one to be close to it.
  void loosen();
  void observe(double acceptance);

  /// The size to try next, and the size to keep when adaptation ends.
  [[nodiscard]] double current() const { return current_; }
  [[nodiscard]] double settled() const;

  void transfer(Archive& archive) { archive(count_, crossings_, was_above_, current_, log_settled_); }

 private:
  double target_;
  std::int64_t count_ = 0;
  std::int64_t crossings_ = 0;
  bool was_above_ = false;
  double current_ = 1;
  double log_settled_ = 0;
};

/// Tunes the step size of NUTS. Divergences show a region that needs smaller steps than the average rate of
/// acceptance suggests, so they shorten the size that is kept.
class StepSizeTuner {
 public:
  StepSizeTuner(double step_size, double target) : scale_(step_size, target), kept_(step_size) {}

  /// As in ScaleTuner.
  void restart(double step_size);
  void loosen() { scale_.loosen(); }
  void observe(const StepInfo& step);
  [[nodiscard]] double current() const { return scale_.current(); }
  [[nodiscard]] double settled() const { return scale_.settled(); }
  /// The size for sampling.
  [[nodiscard]] double kept() const { return kept_; }

  void transfer(Archive& archive) { archive(scale_, kept_, steps_, divergences_); }

 private:
  ScaleTuner scale_;
  double kept_;
  /// Since the last restart.
  double steps_ = 0, divergences_ = 0;
};

}  // namespace jrjc
