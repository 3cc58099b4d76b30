#include "compiler/audit/conditioning.h"

#include <algorithm>
#include <map>

#include "compiler/audit/parts.h"
#include "compiler/check/names.h"
#include "compiler/syntax/walk.h"
#include "compiler/terms/symbolic.h"

namespace jrjc::audit {
namespace {

using ast::Expression;

/// Visits the variables and their parts whose elements go into a value, through what is assigned to each.
void for_each_operand(
    const Expression& value, const Dependencies& dependencies, Names& seen,
    const std::function<void(const Expression& operand, std::string_view variable)>& visit) {
  if (is_statistic(value) || is_size_call(value)) return;
  const Expression* base = &value;
  while (const auto* indexed = std::get_if<ast::Indexed>(&base->node)) base = &*indexed->base;
  const auto descend = [&](const Expression& part) { for_each_operand(part, dependencies, seen, visit); };
  const auto* name = std::get_if<ast::Name>(&base->node);
  if (name == nullptr) return ast::for_each_child(*base, descend);
  visit(value, variable_of(*name));
  if (!seen.insert(variable_of(*name)).second) return;
  for (const Expression* assigned : dependencies.values_of(variable_of(*name))) descend(*assigned);
}

/// An estimate from several columns, such as a log odds ratio, is an observation of its own. Its standard
/// error may come from the same columns.
bool is_own_observation(const Expression& variate, const Names& given, const Dependencies& dependencies) {
  Names seen;
  Names columns;
  for_each_operand(variate, dependencies, seen, [&](const Expression& /*operand*/, std::string_view name) {
    if (dependencies.is_input(name) && !dimensions(dependencies.data(name)->type).empty())
      columns.insert(name);
  });
  const auto part = as_part(variate, dependencies, &Dependencies::data);
  return columns.size() > 1 && !dependencies.origins(variate).are_unchanged &&
         !(part && given.contains(part->parameter->name));
}

}  // namespace

bool is_trials(const ast::Call& density, std::size_t position) {
  return position == 1 && (density.name.starts_with("binomial") || density.name.starts_with("beta_binomial"));
}

bool is_scaling_statistic(const Expression& value, const Dependencies& dependencies) {
  if (!is_statistic(value)) return false;
  const Expression* table = &library_call(value)->arguments.front();
  const auto is_line = [](const ast::Subscript& subscript) {
    return subscript.is_range ? !subscript.lower && !subscript.upper : subscript.lower->type.is_scalar();
  };
  if (const auto* indexed = std::get_if<ast::Indexed>(&table->node)) {
    if (std::ranges::all_of(indexed->subscripts, is_line)) table = &*indexed->base;
  } else if (const ast::Call* call = library_call(*table)) {
    if (call->name == "col" || call->name == "row") table = &call->arguments.front();
  }
  return dependencies.is_evaluable(*table, {});
}

Names circular_variables(const DensityTerms& density, std::span<const Term* const> terms) {
  const Dependencies& dependencies = density.dependencies;
  const auto is_given = [&](const Expression& part) { return is_scaling_statistic(part, dependencies); };
  // For each observed variable, the variables that its distribution reads.
  std::map<std::string_view, Names> reads;
  for (const Term* term : terms) {
    for (const Expression* probability : dependencies.reach({&term->value}).probabilities) {
      const ast::Call* call = library_call(*probability);
      if (call == nullptr) continue;
      Expressions inputs;
      for (std::size_t i = 1; i < call->arguments.size(); ++i) {
        if (!is_trials(*call, i)) inputs.push_back(&call->arguments[i]);
      }
      if (term->lower) inputs.push_back(&*term->lower);
      if (term->upper) inputs.push_back(&*term->upper);
      const Names read = dependencies.reach(inputs, is_given).variables;
      if (is_own_observation(call->arguments.front(), read, dependencies)) continue;
      for (const std::string_view name : dependencies.origins(call->arguments.front()).data) {
        if (density.observed.contains(name)) reads[name].insert(read.begin(), read.end());
      }
    }
  }
  const auto is_left = [&](std::string_view name) { return reads.contains(name); };
  const auto is_settled = [&](const auto& entry) { return std::ranges::none_of(entry.second, is_left); };
  for (std::size_t erased = 1; erased > 0;) erased = std::erase_if(reads, is_settled);
  Names circular;
  for (const auto& [name, read] : reads) circular.insert(name);
  return circular;
}

std::vector<Reuse> find_reuses(const DensityTerms& density) {
  const Dependencies& dependencies = density.dependencies;
  Names variates;
  for (const Term& term : density.terms) {
    if (term.role != TermRole::Likelihood) continue;
    for (const Expression* probability : dependencies.reach({&term.value}).probabilities)
      variates.merge(dependencies.origins(std::get<ast::Call>(probability->node).arguments.front()).data);
  }
  std::vector<Reuse> reuses;
  for (const Term& term : density.terms) {
    const ast::Call* call = library_call(term.value);
    if (term.role != TermRole::Prior || call == nullptr || !check::is_density(check::normalized(call->name)))
      continue;
    Reuse reuse{&term};
    Names seen;
    for_each_operand(term.value, dependencies, seen, [&](const Expression& operand, std::string_view name) {
      if (!variates.contains(name) || !density.observed.contains(name) || reuse.is_whole) return;
      const auto part = as_part(operand, dependencies, &Dependencies::data);
      reuse = {&term, name, part && plainly_covers({&term, *part})};
    });
    if (!reuse.variable.empty()) reuses.push_back(reuse);
  }
  return reuses;
}

}  // namespace jrjc::audit
