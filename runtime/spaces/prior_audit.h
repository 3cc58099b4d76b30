#pragma once

#include "compiler/audit/report.h"
#include "runtime/spaces/space.h"

namespace jrjc {

/// Throws InputError if the audit refuses a prior, and otherwise puts what it found into `space`.
void apply_prior_audit(const PriorReport& report, Space& space);

}  // namespace jrjc
