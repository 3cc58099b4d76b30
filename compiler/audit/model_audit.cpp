#include "compiler/audit/model_audit.h"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/audit/observations.h"
#include "compiler/audit/settle.h"
#include "compiler/audit/symbolic.h"
#include "compiler/syntax/print.h"

namespace jrjc::audit {
namespace {

using Mass = Finding::Mass;

/// All that shapes a parameter's distribution before any data are seen, and likewise for the parameters that
/// it depends on.
struct Identity {
  std::string text;
  Reach reach;
};

std::vector<const Term*> terms_of(const Roles& roles, std::string_view parameter) {
  std::vector<const Term*> terms;
  if (const auto found = roles.priors.find(parameter); found != roles.priors.end()) {
    for (const Prior& prior : found->second) terms.push_back(prior.term);
  }
  if (const auto found = roles.doubts.find(parameter); found != roles.doubts.end()) {
    for (const Doubt& doubt : found->second) terms.push_back(doubt.term);
  }
  for (const Correction& correction : roles.corrections) {
    if (correction.parameters.contains(parameter)) terms.push_back(correction.term);
  }
  return terms;
}

std::string text_of_functions(const CheckedProgram& program) {
  std::string text;
  for (const ast::Function& function : program.tree().functions) {
    text += function.name;
    const auto add = [&](const ast::Statement& statement, const Frames& frames) {
      text += to_source(frames) + std::to_string(statement.node.index());
      for (const ast::Expression* value : evaluated_expressions(statement))
        text += ast::to_source(*value) + ";";
    };
    for (const ast::Parameter& parameter : function.parameters) text += " " + parameter.name;
    for_each_statement({&*function.body, 1}, [](Frame& /*frame*/) {}, add);
  }
  return text;
}

Identity identify(std::string_view parameter, const Dependencies& dependencies, const Roles& roles,
                  const CheckedProgram& program) {
  Identity identity{.reach = {.parameters = {parameter}}};
  Expressions roots;
  Names described;
  while (described.size() < identity.reach.parameters.size()) {
    for (const std::string_view name : identity.reach.parameters) {
      if (!described.insert(name).second) continue;
      const ast::Declaration& declaration = *dependencies.parameter(name);
      identity.text += fmt::format("{} {};", ast::to_source(declaration.type), name);
      const auto add = [&](const Expressions& more) { roots.insert(roots.end(), more.begin(), more.end()); };
      add(dimensions(declaration.type));
      add(conditions_of(declaration, {}));
      for (const Term* term : terms_of(roles, name)) {
        identity.text += to_source(*term);
        add(term->expressions());
        add(steering_values(term->frames));
      }
    }
    identity.reach = dependencies.reach(roots);
    identity.reach.parameters.insert(parameter);
  }
  for (const std::string_view name : identity.reach.variables)
    identity.text += dependencies.definitions(name);
  if (!identity.reach.user_functions.empty()) identity.text += text_of_functions(program);
  return identity;
}

}  // namespace

struct ModelAudit::Analysis {
  std::shared_ptr<const CheckedProgram> program;
  std::vector<std::string> own_variables;
  bool is_sampled;
  Dependencies dependencies{program->tree()};
  Ranges ranges{dependencies};
  Probe probe{*program};
  std::vector<Term> terms = collect_terms(program->tree(), dependencies);
  Roles roles = assign_roles(terms, dependencies, ranges, probe);
  std::vector<ParameterPlan> plans = plan_parameters();
  ObservationPlan observations = plan_observations(terms, roles, dependencies, probe);

  std::vector<ParameterPlan> plan_parameters() {
    std::vector<ParameterPlan> all;
    for (const ast::Statement& declaration : program->tree().parameters) {
      all.push_back(plan_parameter({dependencies, ranges, probe}, declaration, roles));
    }
    return all;
  }

  [[nodiscard]] bool reaches_own(const Identity& identity, bool containers_only) const {
    return std::ranges::any_of(own_variables, [&](const std::string& name) {
      return identity.reach.variables.contains(name) &&
             (!containers_only || !dimensions(dependencies.data(name)->type).empty());
    });
  }

  void qualify(const ParameterPlan& plan, const ModelFindings& model, Finding& finding) const {
    const bool may_be_sampled = is_sampled && plan.is_probed && finding.mass == Mass::One;
    if (!may_be_sampled && finding.mass != Mass::Reduced && finding.mass != Mass::Unknown) return;
    const Identity identity = identify(finding.parameter, dependencies, roles, *program);
    if (may_be_sampled) {
      if (!reaches_own(identity, true)) return;
      finding.mass = Mass::Unknown;
      finding.reason =
          "its mass is one for the members that were tried, but depends on which candidates are chosen";
    }
    // A term that is not understood may be the correction, written in another way.
    const auto is_doubted = [&](std::string_view name) { return roles.doubts.contains(name); };
    if (finding.mass == Mass::Reduced && std::ranges::any_of(identity.reach.parameters, is_doubted)) {
      finding.mass = Mass::Unknown;
      finding.reason += ", unless another term makes up for it";
    }
    finding.identity += identity.text;
    if (reaches_own(identity, false)) finding.identity += fmt::format(" in {} {}", model.model, model.member);
  }
};

ModelAudit::ModelAudit(std::shared_ptr<const CheckedProgram> program,
                       std::span<const std::string> own_variables, bool is_sampled)
    : analysis_(new Analysis{std::move(program), {own_variables.begin(), own_variables.end()}, is_sampled}) {}

ModelAudit::~ModelAudit() = default;

std::shared_ptr<const CheckedProgram> ModelAudit::probe() const {
  if (analysis_->probe.questions() == 0) return nullptr;
  return check_quantities(analysis_->program, {"(the prior audit)", analysis_->probe.source()});
}

ModelFindings ModelAudit::findings(std::string model, std::string member,
                                   std::span<const double> answers) const {
  ModelFindings result = settle(analysis_->plans, analysis_->roles, answers);
  result.model = std::move(model);
  result.member = std::move(member);
  for (std::size_t i = 0; i < result.parameters.size(); ++i)
    analysis_->qualify(analysis_->plans[i], result, result.parameters[i]);
  settle_observations(analysis_->observations, answers, result);
  return result;
}

}  // namespace jrjc::audit
