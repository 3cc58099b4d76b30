#pragma once

#include <span>

#include "runtime/kernels/state.h"
#include "runtime/spaces/count/entries.h"

namespace jrjc::family {

/// One sweep of slice sampling over a member's entries: an ordered value between its neighbours, the division
/// of weight between two neighbours, and any other coordinate alone. It needs no tuning for the size, and is
/// not troubled by steps, or by entries whose scales change as their labels do.
StepInfo sweep_entries(Density& density, std::span<const Block> blocks, const GrowingAxes& growing,
                       const EntrySpreads& spreads, State& state, Random& random);

}  // namespace jrjc::family
