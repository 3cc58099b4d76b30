#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "jrjc/summary.h"
#include "runtime/jumps/fit.h"
#include "runtime/jumps/transport.h"
#include "runtime/kernels/kernel.h"

namespace jrjc {

/// One chain's warm-up within one model. It tunes a kernel, fits an approximation to its draws, sends out
/// scouts from scattered starts in search of other modes, and estimates the evidence by bridge sampling.
class Pilot {
 public:
  /// `density` must outlive the pilot. `order` is as in Mixture.
  Pilot(Density& density, const KernelSettings& settings, std::vector<std::size_t> order);

  /// Starts, or starts again, from `start`. `effort` is about the number of steps in each stage.
  void begin(State start, std::int64_t effort);
  /// Takes one step. The pilot has begun and is not done.
  void advance(Random& random);

  /// Negative before `begin`.
  [[nodiscard]] std::int64_t effort() const { return effort_; }
  [[nodiscard]] bool done() const { return stage_ == Stage::Done; }
  /// From 0 to 1.
  [[nodiscard]] double progress() const;

  // The rest is for a pilot that is done.

  [[nodiscard]] Kernel& kernel() { return *kernel_; }
  [[nodiscard]] const State& state() const { return state_; }
  [[nodiscard]] Mixture& approximation() { return approximation_; }
  [[nodiscard]] const Estimate& log_evidence() const { return log_evidence_; }
  /// The number of separate regions with some mass that were found.
  [[nodiscard]] std::size_t modes() const { return mode_count_; }
  /// Whether scouts were still finding new modes when they had to stop.
  [[nodiscard]] bool has_uncounted_modes() const;

  void transfer(Archive& archive);

 private:
  enum class Stage : std::uint8_t { Tuning, Collecting, Scouting, Bridging, Done };

  void enter(Stage stage);
  void tune(Random& random);
  void collect(Random& random);
  void scout(Random& random);
  void bridge(Random& random);

  bool send_scout(Random& random);
  void recall_scout(bool found_mode);
  void judge_scout();
  [[nodiscard]] double log_known_mass() const;
  [[nodiscard]] std::int64_t stage_draws() const;

  Density* density_;
  KernelSettings settings_;
  std::vector<std::size_t> order_;

  std::int64_t effort_ = -1;
  Stage stage_ = Stage::Tuning;
  /// Within the stage, or the scout's journey.
  std::int64_t step_ = 0;
  std::unique_ptr<Kernel> kernel_;
  State state_;
  PosteriorSample sample_;

  std::vector<Fit> modes_;
  /// Null unless a scout is under way.
  std::unique_ptr<Kernel> scout_kernel_;
  State scout_;
  std::int64_t scouts_sent_ = 0;
  std::int64_t scouts_in_vain_ = 0;
  std::int64_t relocations_ = 0;

  std::size_t mode_count_ = 1;
  Mixture approximation_;
  Transport transport_;
  std::vector<double> proposed_;
  std::vector<double> at_posterior_, at_proposal_;
  Estimate log_evidence_;
};

}  // namespace jrjc
