#pragma once

// What must be divided out of each model's density, so that its integral is an evidence, and whether the
// models can then be compared. docs/priors.md gives the rules. Call it on an ample stack, once the data are
// known to bind.

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "runtime/data/shape_recorder.h"
#include "runtime/kernels/kernel.h"
#include "runtime/model/compile_model.h"
#include "runtime/priors/basis.h"

namespace jrjc {

struct AuditedModel {
  std::string name;
  std::shared_ptr<const CheckedProgram> program;
  std::shared_ptr<const Model> compiled;
  /// One for which `compiled` has the code.
  KernelSettings kernel;
  /// As the model is bound to it.
  const DataSource* data = nullptr;
  const DataShapes* shapes = nullptr;
  /// The data that pick a family's member, the size first.
  std::vector<std::string> member_variables;
};

struct AuditOptions {
  /// The seed, the cache and the interrupt flag are used.
  ModelOptions compilation;
  std::size_t threads = 1;
  std::vector<std::string> observed;
  /// Whether the likelihood has been taken out of the programs, so that every term is prior.
  bool has_priors_alone = false;
};

struct Audit {
  /// For each model or member.
  std::vector<std::vector<Divisor>> divisors;
  /// Whether a mass that is infinite or unknown has cancelled.
  bool is_up_to_constant = false;
  /// A line for each parameter and likelihood.
  std::string listing;
  std::vector<std::string> notes;
  /// What the models share, and another must too.
  std::function<std::vector<Basis>()> basis;
};

/// Both throw a located InputError if the probabilities would be arbitrary or wrong.
Audit audit_models(std::span<const AuditedModel> models, const AuditOptions& options);
/// `members` are accepted by the program. `more`, which may be empty, gives others to audit after them if a
/// mass may depend on the candidates.
Audit audit_family(const AuditedModel& family, std::vector<Member> members, const AuditOptions& options,
                   const std::function<std::vector<Member>()>& more = {});

}  // namespace jrjc
