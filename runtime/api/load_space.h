#pragma once

#include "runtime/spaces/space.h"

namespace jrjc {

/// Throws InputError for whatever would make the run wrong or impossible. Without `options.likelihood`, the
/// programs are left with their priors alone.
Space load_space(const TargetSpec& target, const DataSet& data, const SpaceOptions& options);

}  // namespace jrjc
