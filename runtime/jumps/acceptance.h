#pragma once

#include <cstddef>
#include <vector>

#include "jrjc/move.h"
#include "jrjc/summary.h"
#include "runtime/draws/record.h"
#include "runtime/kernels/state.h"
#include "runtime/model/density.h"
#include "support/random.h"

namespace jrjc {

/// What turns a model's log density into its log joint, in jumps, draws and evidences alike.
struct ModelPrior {
  /// Of the model.
  double log_probability = 0;
  /// Of its density.
  std::vector<Divisor> divisors;

  [[nodiscard]] double log_joint(double log_density) const {
    return log_density - log_product(divisors).value + log_probability;
  }
  /// From an estimate of the density's log integral. The divisors' error is left out, since all chains share
  /// it.
  [[nodiscard]] Estimate log_evidence(const Estimate& log_integral) const {
    return {log_integral.value - log_product(divisors).value, log_integral.mcse};
  }
};

/// One end of a jump.
struct JumpEnd {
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

/// A proposed point of the destination, with what it adds to the acceptance ratio.
struct Proposal {
  std::vector<double> point;
  ProposalTerms terms;
};

/// A chain's place among numbered models.
struct ModelState {
  std::size_t model = 0;
  State state;
};

/// A jump between numbered models, proposed but not yet decided.
struct Jump {
  std::size_t destination = 0;
  /// The log probabilities of choosing this move here, and its reverse at the destination.
  double log_selection = 0;
  double log_reverse_selection = 0;
  Proposal proposal;
};

/// Evaluates the jump with the `density` of its destination, decides it, and makes it if it is accepted.
JumpDecision try_jump(const Jump& jump, Density& density, std::span<const ModelPrior> priors, ModelState& at,
                      Random& random);

}  // namespace jrjc
