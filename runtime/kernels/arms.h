#pragma once

#include "runtime/kernels/envelope.h"
#include "runtime/kernels/metropolis.h"
#include "support/random.h"

namespace jrjc {

/// One update by adaptive rejection Metropolis sampling (Gilks, Best and Tan 1995), which is right whether or
/// not the conditional is log-concave. The first abscissae lie around `centre`, at multiples of `scale`; for
/// the update to be right, neither may depend on the coordinate's current value. `envelope` is working
/// memory. Returns the probability with which the move was accepted.
double arms_update(Conditional conditional, double centre, double scale, Envelope& envelope, Random& random);

}  // namespace jrjc
