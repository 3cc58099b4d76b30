#pragma once

// Model families: one program, compiled once, whose data block names the member.

#include "runtime/spaces/space.h"

namespace jrjc::family {

/// The space of a target that has a `family`, whose Stan program is `program`.
Space load_family(const TargetSpec& target, std::shared_ptr<const CheckedProgram> program,
                  const DataSet& data, const SpaceOptions& options);

}  // namespace jrjc::family
