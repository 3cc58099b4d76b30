#pragma once

// The prior audit of a model space, given its data. Call it once the data are known to bind. A model whose
// audit needs numbers has a small program compiled for them; most need none.

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "compiler/audit/report.h"
#include "runtime/model/compile_model.h"

namespace jrjc {

struct AuditedModel {
  std::string name;
  std::shared_ptr<const CheckedProgram> program;
  /// As the model is bound to it, with its `set` values.
  const DataSource* data = nullptr;
  /// The data variables that its `set` gives, or that pick a family's member.
  std::vector<std::string> own_variables;
};

/// Of `options`, the seed, the cache and the interrupt flag are used.
PriorReport audit_models(std::span<const AuditedModel> models, const ModelOptions& options);

/// `members` holds a member of each size. One that the program rejects is left out of the comparison.
PriorReport audit_family(const AuditedModel& family, std::span<const Member> members,
                         const ModelOptions& options);

}  // namespace jrjc
