#pragma once

#include <cstdint>
#include <memory>

#include "runtime/approx/mode_search.h"

namespace jrjc {

/// A pilot run, which learns one posterior. It tunes a kernel, fits an approximation to its draws, starts
/// over in non-centred coordinates if they show a funnel, and searches for other modes.
class Pilot {
 public:
  explicit Pilot(LearnedPosterior unlearned) : posterior(std::move(unlearned)) {}

  /// Starts, or starts again, from `start`. `length` is the number of steps of tuning.
  void begin(State start, std::int64_t length);
  /// Takes one step. The pilot has begun and is not done.
  void advance(Random& random);

  /// Negative before `begin`.
  [[nodiscard]] std::int64_t length() const { return length_; }
  /// How many draws follow the tuning.
  [[nodiscard]] std::int64_t draws() const;
  [[nodiscard]] bool done() const { return posterior.is_complete(); }
  /// From 0 to 1. It falls when the pilot starts over.
  [[nodiscard]] double progress() const;
  [[nodiscard]] bool has_uncounted_modes() const { return search_.has_uncounted_modes(); }
  /// Whether its kernel has diverged so often that `begin` would now tune a shorter step.
  [[nodiscard]] bool needs_shorter_steps() const;

  void transfer(Archive& archive);

  /// Whether it restarts to look for other modes. Not if there can be none, or they have been sought already.
  bool restarts = true;
  LearnedPosterior posterior;
  /// In working coordinates until the pilot is done, and then in the model's.
  State state;

 private:
  void start_tuning();
  void fit_first_mode(Random& random);
  void search(Random& random);

  std::int64_t length_ = -1;
  /// Of tuning and then of drawing, during which the kernel is not null.
  std::int64_t step_ = 0;
  std::unique_ptr<Kernel> kernel_;
  PosteriorSample sample_;
  bool may_noncentre_ = true;
  /// In an earlier run, and in the draws of this one.
  bool has_diverged_ = false, draws_diverged_ = false;
  ModeSearch search_;
};

}  // namespace jrjc
