#pragma once

#include <cstdint>

#include "jrjc/move.h"
#include "jrjc/summary.h"
#include "support/archive.h"
#include "support/random.h"

namespace jrjc {

/// One end of a jump.
struct JumpEnd {
  /// The log density plus the log prior probability of the model.
  double log_joint = 0;
  /// The log probability, at this end, of choosing the move that leads to the other.
  double log_selection = 0;
};

/// As it is constructed, the decision on a proposal that lay out of range: it is rejected, never redrawn.
struct JumpDecision {
  bool accepted = false;
  bool invalid = true;
  double probability = 0;
};

/// The acceptance ratio of Green (1995). Every jump of every kind of space is decided here.
JumpDecision decide_jump(const JumpEnd& from, const JumpEnd& to, const ProposalTerms& terms, Random& random);

/// What has become of the attempts at one move.
struct MoveTally {
  std::int64_t attempts = 0;
  std::int64_t accepts = 0;
  std::int64_t invalid = 0;
  double probability_sum = 0;

  void add(const JumpDecision& decision) {
    ++attempts;
    accepts += decision.accepted ? 1 : 0;
    invalid += decision.invalid ? 1 : 0;
    probability_sum += decision.probability;
  }

  [[nodiscard]] MoveCounts counts(std::string name) const {
    return {std::move(name), attempts, accepts, invalid};
  }

  void transfer(Archive& archive) { archive(attempts, accepts, invalid, probability_sum); }
};

}  // namespace jrjc
