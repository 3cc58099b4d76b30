#pragma once

// The logarithms of a probability that is the logistic function of something. They are the logarithm of one
// sum, which a bounded parameter's Jacobian has too, and they keep their digits where the probability rounds
// to 0 or 1.

#include "compiler/ir/builder.h"

namespace jrjc::ir {

/// The `x` of which `probability` is `inv_logit(x)` as the library computes it, or `none`.
Value log_odds_of(const Function& function, Value probability);

/// The logarithm of such a probability, or of its complement, with stated derivatives if it has them.
Value log_of_logistic(Builder& builder, Value probability, bool is_complement);

}  // namespace jrjc::ir
