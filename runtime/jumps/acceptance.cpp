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

JumpDecision try_jump(const Jump& jump, Density& density, std::span<const ModelPrior> priors, ModelState& at,
                      Random& random) {
  if (!std::isfinite(jump.proposal.terms.log_forward)) return {};
  const double log_density = density.log_density(jump.proposal.point);
  const JumpDecision decision =
      decide_jump({priors[at.model].log_joint(at.state.log_density), jump.log_selection},
                  {priors[jump.destination].log_joint(log_density), jump.log_reverse_selection},
                  jump.proposal.terms, random);
  if (decision.accepted) {
    at.model = jump.destination;
    at.state.move_to(jump.proposal.point, log_density);
  }
  return decision;
}

}  // namespace jrjc
