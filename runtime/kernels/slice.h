#pragma once

#include "runtime/kernels/metropolis.h"
#include "support/random.h"

namespace jrjc {

/// One update by slice sampling with stepping out and shrinkage (Neal 2003). It needs no gradient or
/// continuity, and a poor `width` costs time but not correctness.
void slice_update(Conditional conditional, double width, Random& random);

}  // namespace jrjc
