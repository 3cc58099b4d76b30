#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "runtime/jumps/jump_plan.h"
#include "runtime/spaces/subset/flips.h"

namespace jrjc::family {

/// One chain's jumps between subsets. Every jump keeps the held coordinates, and shifts the other terms by
/// their regression on those that come or go.
class SubsetJumps {
 public:
  /// `family` must outlive it.
  explicit SubsetJumps(const SubsetFamily& family)
      : family_(&family), flips_(family.prior), proposed_(family) {}

  /// `expansion` must last until the next call.
  void learn(const Expansion& expansion, std::span<const double> inclusion);
  /// Forgets all earlier jumps, with their rounding errors. It comes before the first.
  void stand_at(const Subset& current);
  [[nodiscard]] const Marginal& marginal() const { return marginal_; }

  /// Makes `steps` Metropolis flips among the expansion's marginal masses, which needs no evaluation, and
  /// proposes where they end: a surrogate transition (Liu 2001, section 9.4.3). Nothing if they end at the
  /// start.
  std::optional<JumpDecision> walk(std::int64_t steps, Subset& current, Random& random);

  /// One flip that trusts the expansion for directions alone: new slots are drawn from the conditional that
  /// the compiled gradient shows, with heavy tails. Its move is its Flip::Kind. Nothing if no flip was drawn.
  std::optional<Attempt> flip(Subset& current, bool has_heavy_tails, Random& random);

 private:
  /// One end of a jump, as an extension of the terms that both ends have.
  struct Side {
    Marginal marginal;
    Entrance entrance;
    /// Of the entering terms: their values, and the conditional that was measured for them.
    std::vector<double> values, means, sds;
  };

  /// Prepares both sides of a jump to `proposed_.chosen`. Returns false if the program rejects that member.
  bool prepare(const Subset& current);
  void place(const Side& side, std::span<const double> values, const Subset& subset, std::span<double> point);
  void measure_conditional(Side& side, const Subset& subset);
  JumpDecision conclude(Subset& current, double log_selection, double log_reverse_selection,
                        const ProposalTerms& terms, Random& random);

  const SubsetFamily* family_;
  const Expansion* expansion_ = nullptr;
  Flips flips_;
  Marginal marginal_, walker_, spare_;
  Subset proposed_;
  Side leaving_, arriving_;
  /// The values of the terms that both ends have, with the others' shifts taken out.
  std::vector<double> kept_;
  std::vector<double> terms_, trial_, point_, gradient_;
};

}  // namespace jrjc::family
