#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/kernels/state.h"
#include "runtime/model/density.h"
#include "support/random.h"

namespace jrjc {

/// Updates the direction of the first `count` coordinates by slice sampling on great circles (Habeck et al.
/// 2023), and their length by radial updates (Kennedy and Yu 2023). Neither knows a scale, so they cost as
/// little far out in a heavy tail as near the origin. Returns the number of evaluations.
std::int64_t polar_sweep(Density& density, State& state, std::size_t count, Random& random);

}  // namespace jrjc
