#pragma once

#include <span>

#include "runtime/latent/shears.h"
#include "runtime/model/model.h"

namespace jrjc {

/// A sum over a variable links all its coordinates in the Hessian: that of a sum-to-zero constraint, soft or
/// hard, or of a random walk written with its innovations. In the running sums of those coordinates, the
/// Hessian is sparse again. This gives the shears to such sums, for the variables in which they help.
/// `point` has no zero, nor any extreme value.
Shears find_running_sums(SecondDerivatives& derivatives, std::span<const Variable> variables,
                         std::span<const double> point);

}  // namespace jrjc
