#pragma once

#include <memory>
#include <span>
#include <vector>

#include "compiler/audit/findings.h"

namespace jrjc::audit {

/// The audit of one program's prior, as far as it goes without data.
struct ModelAudit {
  /// `density` must outlive it, and keep its roles.
  explicit ModelAudit(const DensityTerms& density);
  ModelAudit(const ModelAudit&) = delete;

  /// A program with no parameters whose draw is the answers. Null if none are needed.
  [[nodiscard]] std::shared_ptr<const CheckedProgram> probe_program() const;
  /// Whether a mass may depend on the data variable.
  [[nodiscard]] bool reads(std::string_view variable) const;

  /// Why the group's terms could as well be likelihood. Empty if they could not.
  [[nodiscard]] std::string ambiguity(const Group& group) const;
  /// What the bounds of a parameter cut from its prior, if the observations give them and the likelihood may
  /// be zero beyond them. That too could be likelihood.
  [[nodiscard]] const Loss* observed_cut(std::size_t parameter) const;

  const DensityTerms& density;
  Ranges ranges{density.dependencies};
  Probe probe{*density.program};
  PriorTerms sorted = sort_priors(density, ranges, probe);
  std::vector<ParameterPlan> plans;
};

}  // namespace jrjc::audit
