#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "jrjc/summary.h"
#include "runtime/approx/modes.h"
#include "runtime/approx/warp.h"
#include "runtime/jumps/transport.h"

namespace jrjc {

/// One chain's warm-up within one model. It tunes a kernel and fits an approximation to its draws, starts
/// over in warped coordinates if they show a funnel, sends out scouts in search of other modes, and estimates
/// the evidence by bridge sampling.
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
  /// From 0 to 1. It falls when the pilot starts over.
  [[nodiscard]] double progress() const;

  // The rest is for a pilot that is done.

  /// Moves any state of the model by its tuned kernel, and between its modes.
  StepInfo step(State& state, Random& random);
  [[nodiscard]] const State& state() const { return state_; }
  [[nodiscard]] Mixture& approximation() { return approximation_; }
  /// An approximation that has no warp, so that its components describe the model's own coordinates.
  [[nodiscard]] const Mixture& outline() const { return is_warped() ? outline_ : approximation_; }
  [[nodiscard]] const Estimate& log_evidence() const { return log_evidence_; }
  /// The number of separate regions with some mass that were found.
  [[nodiscard]] std::size_t modes() const { return modes_.size(); }
  /// Whether scouts were still finding new modes when they had to stop.
  [[nodiscard]] bool has_uncounted_modes() const { return has_uncounted_modes_; }
  /// Of the steps since tuning ended.
  [[nodiscard]] double divergent_share() const;

  void transfer(Archive& archive);

 private:
  enum class Stage : std::uint8_t { Tuning, Collecting, Scouting, Bridging, Done };

  void enter(Stage stage);
  void tune(Random& random);
  void collect(Random& random);
  void scout(Random& random);
  void bridge(Random& random);

  void start_tuning();
  bool try_warp(Fit& plain);
  void send_scout(Random& random);
  void recall_scout(bool found_mode);
  void judge_scout(Random& random);
  void start_bridging();

  [[nodiscard]] bool is_warped() const { return !warped_->warp.empty(); }
  /// In the coordinates of the kernels and the modes.
  [[nodiscard]] Density& working_density() const { return is_warped() ? *warped_ : *density_; }
  [[nodiscard]] std::unique_ptr<Kernel> new_kernel() const;
  [[nodiscard]] std::int64_t stage_draws() const;

  Density* density_;
  std::unique_ptr<WarpedDensity> warped_;
  KernelSettings settings_;
  std::vector<std::size_t> order_;

  std::int64_t effort_ = -1;
  Stage stage_ = Stage::Tuning;
  /// Within the stage, or the scout's journey.
  std::int64_t step_ = 0;
  /// The one being tuned, or that of the scout under way. Null otherwise.
  std::unique_ptr<Kernel> kernel_;
  /// In working coordinates until bridging starts.
  State state_;
  PosteriorSample sample_;
  bool may_warp_ = true;

  Modes modes_;
  State scout_;
  std::int64_t scouts_sent_ = 0;
  std::int64_t scouts_in_vain_ = 0;
  /// Evaluations that scouts may spend beyond their least number.
  std::int64_t scouting_budget_ = 0;
  std::int64_t relocations_ = 0;
  bool has_uncounted_modes_ = false;

  Mixture approximation_, outline_;
  Transport transport_;
  std::vector<double> proposed_;
  std::vector<double> at_posterior_, at_proposal_;
  Estimate log_evidence_;
  std::int64_t steps_ = 0;
  std::int64_t divergences_ = 0;
};

}  // namespace jrjc
