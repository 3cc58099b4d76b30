#include "runtime/spaces/prior_audit.h"

namespace jrjc {

void apply_prior_audit(const PriorReport& report, Space& space) {
  throw_refusals(report);
  space.validation.priors = to_string(report);
  space.record.evidence_up_to_constant = report.evidence == PriorReport::Evidence::UpToSharedConstant;
  for (std::string& text : prior_warnings(report))
    space.record.warnings.push_back({std::move(text), false, undecided_prior});
  for (const std::string& text : report.mismatches) space.record.warnings.push_back({text, true});
}

}  // namespace jrjc
