#include "runtime/jumps/acceptance.h"

#include <cmath>

namespace jrjc {

JumpDecision decide_jump(const JumpEnd& from, const JumpEnd& to, const ProposalTerms& terms, Random& random) {
  const double log_ratio = (to.log_joint - from.log_joint) + (terms.log_reverse - terms.log_forward) +
                           (to.log_selection - from.log_selection) + terms.log_jacobian;
  if (!std::isfinite(log_ratio)) return {};
  if (log_ratio >= 0) return {.accepted = true, .invalid = false, .probability = 1};
  const double probability = std::exp(log_ratio);
  return {.accepted = random.uniform() < probability, .invalid = false, .probability = probability};
}

}  // namespace jrjc
