#pragma once

#include <cstdint>
#include <memory>

#include "runtime/approx/learned_posterior.h"

namespace jrjc {

/// Looks for other modes of a posterior by restarts: short chains from dispersed points, each of which is
/// abandoned once it reaches a known mode.
class ModeSearch {
 public:
  enum class Outcome : std::uint8_t {
    Searching,
    Finished,
    /// There is a second large mode, which the non-centring of the first does not suit.
    NeedsPlainCoordinates,
    /// `state` is in a mode with far more mass than the known ones, which deserves a full tuning.
    FoundDominantMode,
  };

  /// `length` is the pilot's.
  void begin(std::int64_t length);
  /// The search goes on for longer while it has cost fewer evaluations than it has been allowed.
  void allow(std::int64_t evaluations) { budget_ += evaluations; }
  /// Takes one step, and adds to `posterior` what it finds. That has a mode already.
  Outcome advance(LearnedPosterior& posterior, Random& random);

  /// Of the last restart, in working coordinates.
  [[nodiscard]] const State& state() const { return state_; }
  /// Whether new modes were still being found when it had to stop.
  [[nodiscard]] bool has_uncounted_modes() const { return has_uncounted_modes_; }

  void transfer(Archive& archive, const LearnedPosterior& posterior);

 private:
  Outcome restart(LearnedPosterior& posterior, Random& random);
  Outcome judge(LearnedPosterior& posterior, Random& random);

  std::int64_t patience_ = 0;
  std::int64_t budget_ = 0;
  std::int64_t restarts_ = 0;
  /// Restarts since a mode was last found.
  std::int64_t in_vain_ = 0;
  std::int64_t relocations_ = 0;
  bool has_uncounted_modes_ = false;

  /// Of the restart under way. The kernel is null if there is none.
  std::unique_ptr<Kernel> kernel_;
  std::int64_t step_ = 0;
  State state_;
  PosteriorSample sample_;
};

}  // namespace jrjc
