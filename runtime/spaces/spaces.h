#pragma once

#include "runtime/spaces/space.h"

namespace jrjc {

// The kinds of space that load_space chooses among.

/// One model, with no jumps and no evidence.
Space load_single_model(const TargetSpec& target, const DataSet& data, const SpaceOptions& options);
/// Models that are all compiled, with declared or automatic jumps.
Space load_listed_models(const TargetSpec& target, const DataSet& data, const SpaceOptions& options);

}  // namespace jrjc
