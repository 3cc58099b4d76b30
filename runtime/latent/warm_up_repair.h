#pragma once

#include <cstdint>
#include <memory>

#include "runtime/latent/mixing_check.h"
#include "runtime/latent/shared_fit.h"

namespace jrjc {

/// What follows the warm-up of a chain in one model, if that ended with divergences or poor mixing. It tries
/// the coordinates of a latent fit, and keeps them if they do better. Otherwise it warms up again, at most
/// twice, with a shorter step after divergences.
class WarmUpRepair {
 public:
  /// `density` must outlive it. `length` is that of the warm-up. Only the kernel `auto` is repaired.
  WarmUpRepair(Density& density, const KernelSettings& kernel, std::int64_t length, SharedLatentFit latent);

  /// Takes each step of the first warm-up, with the share of that which had passed.
  void observe(const StepInfo& step, const State& state, double progress);
  /// Does a little of the work, in which it may replace `kernel` with another whose warm-up has not ended.
  /// Returns the share that is done, which is 1 at the end.
  double advance(std::unique_ptr<Kernel>& kernel, State& state, Random& random);

  [[nodiscard]] std::int64_t evaluations() const { return evaluations_; }

  /// Leaves out the kernel. On loading it replaces `kernel` with an untuned one of the right kind, if need
  /// be.
  void transfer(Archive& archive, std::unique_ptr<Kernel>& kernel);

 private:
  [[nodiscard]] bool suspects_funnel(const Kernel& kernel) const;
  bool try_latent_fit(std::unique_ptr<Kernel>& kernel, State& state, Random& random);
  [[nodiscard]] std::unique_ptr<Kernel> make_replacement() const;

  Density& density_;
  KernelSettings kernel_;
  std::int64_t length_;
  SharedLatentFit latent_;

  MixingCheck check_;
  bool uses_latent_fit_ = false;
  /// Warm-ups after the first, those of them that shortened the step, and the steps left in the last.
  std::int64_t repeats_ = 0, shortenings_ = 0, steps_left_ = 0;
  std::int64_t evaluations_ = 0;
};

}  // namespace jrjc
