#include "runtime/priors/audit.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "compiler/audit/model_audit.h"
#include "jrjc/error.h"

namespace jrjc {
namespace {

/// Null if the audit needs no numbers, or if the probe does not bind, which leaves them unknown.
std::unique_ptr<Evaluator> compile_probe(const audit::ModelAudit& audit, const DataSource& data,
                                         std::vector<std::string> member_variables,
                                         const ModelOptions& options) {
  const ModelOptions own{.value = true,
                         .gradient = false,
                         .member_variables = std::move(member_variables),
                         .seed = options.seed,
                         .cache = options.cache,
                         .print = [](std::string_view /*line*/) {},
                         .interrupt = options.interrupt};
  try {
    const auto probe = audit.probe();
    return probe ? compile_model(*probe, data, own)->make_evaluator() : nullptr;
  } catch (const InputError&) {
    return nullptr;
  }
}

/// Empty if the probe rejects or faults. The model then does too, and says why when it runs.
std::vector<double> answers_of(Evaluator* probe) {
  if (probe == nullptr) return {};
  std::vector<double> answers(probe->draw_size());
  Random unused(0, 0);
  try {
    if (!probe->write_draw({}, &unused, answers)) answers.clear();
  } catch (const InputError&) {
    answers.clear();
  }
  return answers;
}

std::string member_name(const Member& member, const CheckedProgram& program) {
  std::vector<std::string> parts;
  for (const ast::Statement& statement : program.tree().data) {
    const auto& declaration = std::get<ast::Declaration>(statement.node);
    const auto found = member.find(declaration.name);
    if (found != member.end() && declaration.type.array_sizes.empty())
      parts.push_back(fmt::format("{}={}", found->first, found->second.front()));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace

PriorReport audit_models(std::span<const AuditedModel> models, const ModelOptions& options) {
  std::vector<audit::ModelFindings> findings;
  for (const AuditedModel& model : models) {
    const audit::ModelAudit audit(model.program, model.own_variables, false);
    findings.push_back(
        audit.findings(model.name, "", answers_of(compile_probe(audit, *model.data, {}, options).get())));
  }
  return audit::compare(findings);
}

PriorReport audit_family(const AuditedModel& family, std::span<const Member> members,
                         const ModelOptions& options) {
  const audit::ModelAudit audit(family.program, family.own_variables, true);
  const auto probe = compile_probe(audit, *family.data, family.own_variables, options);
  std::vector<audit::ModelFindings> findings;
  for (const Member& member : members) {
    if (probe && !probe->select(member)) continue;
    findings.push_back(
        audit.findings(family.name, member_name(member, *family.program), answers_of(probe.get())));
  }
  return audit::compare(findings);
}

}  // namespace jrjc
