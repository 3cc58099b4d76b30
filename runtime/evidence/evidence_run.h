#pragma once

#include <cstdint>
#include <vector>

#include "jrjc/summary.h"
#include "runtime/approx/pilot.h"
#include "runtime/latent/shared_fit.h"

namespace jrjc {

/// One independent estimate of the log integral of a density: a pilot run, and then bridge sampling between
/// fresh draws of the density and of the pilot's approximation. Each call is short, and it can be saved
/// between them.
class EvidenceRun {
 public:
  /// `density` must outlive it. `order` is as in Mixture.
  EvidenceRun(Density& density, const KernelSettings& kernel, std::vector<std::size_t> order)
      : pilot({density, kernel, std::move(order)}) {}

  /// As for a Pilot.
  void begin(State start, std::int64_t length);
  void advance(Random& random);
  /// Makes a run that is done go on for this many more draws.
  void extend(std::int64_t draws) { remaining_ = pilot.state.point.empty() ? 0 : draws; }
  /// Extends a run that is done if its MCSE is above `target`, up to `most_draws` in all.
  void refine(double target, std::int64_t most_draws);
  /// Frees the draws of a run that is done and will not be extended.
  void close() { at_posterior_ = at_proposal_ = {}; }

  [[nodiscard]] bool done() const { return pilot.done() && remaining_ == 0; }
  [[nodiscard]] double progress() const;
  [[nodiscard]] std::int64_t draws() const { return std::ssize(at_posterior_); }
  /// Of a run that is done.
  [[nodiscard]] const Estimate& log_evidence() const { return log_evidence_; }

  void transfer(Archive& archive);

  Pilot pilot;
  /// If it gives a fit, that takes the place of the pilot. Set it before anything else.
  SharedLatentFit latent;

 private:
  void adopt_latent_fit();

  std::int64_t remaining_ = 0;
  std::vector<double> at_posterior_, at_proposal_;
  Estimate log_evidence_;
  std::vector<double> proposed_;
};

}  // namespace jrjc
