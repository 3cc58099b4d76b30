#pragma once

#include "runtime/jumps/transition.h"
#include "runtime/spaces/bound_model.h"

namespace jrjc {

/// Reads an `add_drop` or `swap` transition. Throws InputError unless it accounts exactly once for every
/// parameter of both models.
Exchange read_exchange(const JsonNode& transition, const BoundModel& from, const BoundModel& to,
                       TargetSpec::Schema schema);

}  // namespace jrjc
