#pragma once

#include <span>

#include "compiler/audit/findings.h"
#include "compiler/audit/plan.h"

namespace jrjc::audit {

/// Puts the probe's answers into the plans, and sets the program's constants against the losses. Leaves the
/// identities of unknown masses empty.
ModelFindings settle(std::span<const ParameterPlan> plans, const Roles& roles,
                     std::span<const double> answers);

}  // namespace jrjc::audit
