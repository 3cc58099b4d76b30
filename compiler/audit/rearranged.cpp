#include "compiler/audit/rearranged.h"

#include <algorithm>

#include "compiler/audit/distributions.h"
#include "compiler/audit/groups.h"
#include "compiler/audit/notes.h"
#include "compiler/check/names.h"
#include "compiler/terms/select_terms.h"
#include "compiler/terms/symbolic.h"

namespace jrjc::audit {
namespace {

using ast::Expression;

/// Whether the term is one whole density, on all of its space, for each element of its variate.
bool is_whole_density(const Term& term, const Dependencies& dependencies) {
  const Distribution* distribution = find_distribution(term.value);
  if (distribution == nullptr || term.kind != Term::Kind::Addend) return false;
  const ast::Call& call = *library_call(term.value);
  const Type& variate = call.arguments.front().type;
  const auto repeats_variate = [&](const Expression& argument) {
    return distribution->is_univariate ? variate.is_scalar() && !argument.type.is_scalar()
                                       : argument.type.array_depth > variate.array_depth;
  };
  return check::is_density(check::normalized(call.name)) && term.scale == 1 && term.factors.empty() &&
         !term.lower && !term.upper && distribution->lower == '-' && distribution->upper == '-' &&
         distribution->space == ast::Constraint::None && dependencies.is_evaluable(term.frames) &&
         std::ranges::none_of(call.arguments, repeats_variate);
}

}  // namespace

std::optional<Rearrangement> find_rearrangement(const DensityTerms& density, const Group& group) {
  const Dependencies& dependencies = density.dependencies;
  for (const Term* term : group.terms) {
    if (!is_whole_density(*term, dependencies)) continue;
    const std::vector<Expression>& arguments = library_call(term->value)->arguments;
    const Dependencies::Origins origins = dependencies.origins(arguments.front());
    Group rest = group;
    std::erase(rest.terms, term);
    Expressions others = inputs_of(rest, dependencies);
    for (const Expression& argument : std::span(arguments).subspan(1)) others.push_back(&argument);
    const Names read = dependencies.reach(others).parameters;
    const auto is_free = [&](std::string_view name) {
      return dependencies.parameter(name)->type.constraint == ast::Constraint::None && !read.contains(name);
    };
    if (origins.are_unchanged && origins.parameters.size() > 1 &&
        origins.parameters == dependencies.reach({arguments.data()}).parameters &&
        std::ranges::all_of(origins.parameters, is_free)) {
      return Rearrangement{term, origins.parameters};
    }
  }
  return std::nullopt;
}

std::shared_ptr<const CheckedProgram> variate_program(const DensityTerms& density,
                                                      const Rearrangement& rearrangement, HostFunction note) {
  const Notes notes(density.program, std::move(note));
  const trees::Maker make{*density.program, rearrangement.term->location};
  Expression variate = library_call(rearrangement.term->value)->arguments.front();
  trees::update_variables(
      variate, [](Expression& /*variable*/, ast::Name& name) { name.name = std::string(variable_of(name)); });
  ast::Program tree = select_terms(density, [&](const Term& term, ast::Statement& statement) {
    if (&term != rearrangement.term) return false;
    statement = make.increment(notes.call(0, variate, make.real(1), make.name("@anchor", {BaseType::Real})));
    return true;
  });
  keep_parameters(tree, rearrangement.parameters);
  tree.parameters.push_back(make.declare("@anchor", BaseType::Real));
  return notes.finish(std::move(tree), "variate");
}

}  // namespace jrjc::audit
