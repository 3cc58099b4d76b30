#include "runtime/spaces/prior_audit.h"

namespace jrjc {

AuditedModel audited(const BoundModel& model) {
  return {model.name, model.program, model.model, model.kernel, &model.data, &model.shapes};
}

AuditOptions audit_options(const SpaceOptions& options) {
  return {options.compilation, options.threads, options.observed, !options.likelihood};
}

void record_audit(const Audit& audit, Space& space) {
  space.validation.priors = audit.listing;
  if (audit.is_up_to_constant)
    space.validation.priors += "Log evidences are known up to a shared constant.\n";
  space.record.evidence_up_to_constant = audit.is_up_to_constant;
  for (const std::string& note : audit.notes) space.record.warnings.push_back({note});
  space.basis = [basis = audit.basis](std::size_t /*model*/) { return basis(); };
}

}  // namespace jrjc
