#include "compiler/audit/model_audit.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "compiler/audit/distributions.h"
#include "compiler/audit/groups.h"
#include "compiler/check/names.h"
#include "compiler/terms/symbolic.h"

namespace jrjc::audit {

ModelAudit::ModelAudit(const DensityTerms& density) : density(density) {
  for (const ast::Statement& declaration : density.program->tree().parameters)
    plans.push_back(plan_parameter({density.dependencies, ranges, probe}, declaration, sorted));
}

std::shared_ptr<const CheckedProgram> ModelAudit::probe_program() const {
  if (probe.questions() == 0) return nullptr;
  return check_quantities(density.program, {"(the prior audit)", probe.source()});
}

bool ModelAudit::reads(std::string_view variable) const {
  std::vector<ast::Expression> words;
  for (const std::string& word : probe.words()) {
    if (density.dependencies.data(word) != nullptr) words.push_back({ast::Name{word}});
  }
  Expressions inputs;
  for (const ast::Expression& word : words) inputs.push_back(&word);
  Names seeds;
  for (const ParameterPlan& plan : plans) {
    const auto is_symbolic = [](const Loss& loss) { return !loss.interval.empty(); };
    if (!plan.doubt.empty() || std::isnan(plan.flat.log_volume.factor) ||
        std::ranges::any_of(plan.losses, is_symbolic)) {
      seeds.insert(plan.declaration->name);
    }
  }
  std::vector<const Restriction*> restrictions;
  for (const Restriction& restriction : sorted.restrictions) restrictions.push_back(&restriction);
  for (const Group& group : find_groups(density, sorted, seeds, {}, restrictions)) {
    for (const ast::Expression* input : inputs_of(group, density.dependencies)) inputs.push_back(input);
  }
  return density.dependencies.reach(inputs).variables.contains(variable);
}

std::string ModelAudit::ambiguity(const Group& group) const {
  const bool has_likelihood = std::ranges::count(density.terms, TermRole::Likelihood, &Term::role) > 0;
  for (const std::string_view name : group.parameters) {
    const auto doubts = sorted.doubts.find(name);
    if (doubts == sorted.doubts.end()) continue;
    for (const Doubt& doubt : doubts->second) {
      if (doubt.term->is_ambiguous || (!has_likelihood && doubt.term->role == TermRole::Prior))
        return fmt::format("the term at {} could be prior or likelihood", line_of(doubt.term->location));
    }
  }
  return {};
}

const Loss* ModelAudit::observed_cut(std::size_t parameter) const {
  const Dependencies& dependencies = density.dependencies;
  const ParameterPlan& plan = plans[parameter];
  const auto loss = std::ranges::find_if(plan.losses, &Loss::cut);
  if (loss == plan.losses.end()) return nullptr;
  Expressions bounds;
  if (loss->cuts_below && plan.declaration->type.lower) bounds.push_back(&*plan.declaration->type.lower);
  if (loss->cuts_above) bounds.push_back(&*plan.declaration->type.upper);
  if (std::ranges::none_of(dependencies.reach(bounds).variables,
                           [&](std::string_view name) { return density.observed.contains(name); })) {
    return nullptr;
  }
  for (const Term& term : density.terms) {
    if (term.role != TermRole::Likelihood || term.kind == Term::Kind::Constraint) continue;
    // A density of the library is zero only where an end of its support passes the variate.
    Expressions ends = term.with_steering();
    if (const Distribution* distribution = find_distribution(term.value)) {
      const auto& arguments = std::get<ast::Call>(term.value.node).arguments;
      ends = {arguments.data()};
      for (const char letter : {distribution->lower, distribution->upper}) {
        if (letter == 'a' || letter == 'b') ends.push_back(&arguments[letter == 'a' ? 1 : 2]);
      }
      if (term.lower) ends.push_back(&*term.lower);
      if (term.upper) ends.push_back(&*term.upper);
    } else if (!dependencies.reach({&term.value}).probabilities.empty() &&
               library_call(term.value) != nullptr &&
               !check::is_conditional(library_call(term.value)->name)) {
      // A mixture, whose components' parameters the observations may well bound.
      continue;
    }
    if (dependencies.reach(ends).parameters.contains(plan.declaration->name)) return &*loss;
  }
  return nullptr;
}

}  // namespace jrjc::audit
