#pragma once

// Between a space and the audit of its models.

#include "runtime/priors/audit.h"
#include "runtime/spaces/bound_model.h"

namespace jrjc {

/// It points into `model`.
AuditedModel audited(const BoundModel& model);
AuditOptions audit_options(const SpaceOptions& options);

/// Puts all but the divisors into `space`.
void record_audit(const Audit& audit, Space& space);

}  // namespace jrjc
