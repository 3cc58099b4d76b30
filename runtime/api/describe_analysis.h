#pragma once

#include "runtime/manifest/target_spec.h"
#include "runtime/spaces/space.h"

namespace jrjc {

/// Adds to `record` what is analysed in `space`, the host's command and the reference. Throws InputError if
/// the reference is no model of the space.
void describe_analysis(const TargetSpec& target, const DataSet& data, const Space& space,
                       const SampleOptions& options, SpaceRecord& record);

}  // namespace jrjc
