#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/audit/identity.h"
#include "runtime/priors/audit.h"

namespace jrjc::priors {

/// A model under audit, with the means to run the programs that are derived from it.
struct Subject {
  Subject(const AuditedModel& model, const AuditOptions& options, const TermHints& hints)
      : model(model), options(options), density(model.program, hints) {}

  /// `wanted` says which code to make, and may name further member variables.
  [[nodiscard]] std::shared_ptr<const Model> compile(const CheckedProgram& program,
                                                     ModelOptions wanted) const;
  /// For the current member. Throws InputError if the program rejects it.
  [[nodiscard]] std::unique_ptr<Evaluator> open(const Model& compiled) const;

  /// Of a variable of the `data` block.
  [[nodiscard]] std::vector<double> values(std::string_view name) const;
  /// Of its text and the values of its data.
  [[nodiscard]] std::string digest(const audit::Identity& identity) const;
  /// The model's, or the member's.
  [[nodiscard]] std::string name() const;

  const AuditedModel& model;
  const AuditOptions& options;
  DensityTerms density;
  Member member;
};

}  // namespace jrjc::priors
