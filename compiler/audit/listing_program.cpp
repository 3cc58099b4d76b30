#include <algorithm>

#include "compiler/audit/likelihood.h"
#include "compiler/audit/notes.h"
#include "compiler/syntax/walk.h"
#include "compiler/terms/select_terms.h"
#include "compiler/terms/symbolic.h"

namespace jrjc::audit {
namespace {

using ast::Expression;
using ast::Statement;

struct Lister {
  const Dependencies& dependencies;
  std::span<const Term* const> terms;
  Notes notes;
  trees::Maker make;
  std::vector<Site> sites;

  Expression note(const Site& site, Expression values, Expression copies) {
    sites.push_back(site);
    return notes.call(static_cast<int>(sites.size() - 1), std::move(values), std::move(copies),
                      make.name("@anchor", {BaseType::Real}));
  }

  [[nodiscard]] bool is_factor(const Expression& probability, const Expression& variate) const {
    const Dependencies::Origins origins = dependencies.origins(variate);
    return origins.are_unchanged && !origins.data.empty() &&
           std::ranges::any_of(terms, [&](const Term* term) {
             return to_string(term->value.location) == to_string(probability.location);
           });
  }

  void replace_probabilities(Expression& value) {
    const auto interval = as_interval(value);
    const Expression& probability = interval ? *interval->call : value;
    const ast::Call* call = library_call(probability);
    if (call == nullptr || !dependencies.is_likelihood(probability)) {
      ast::update_children(value, [&](Expression& child) { replace_probabilities(child); });
      return;
    }
    Site site{call->name.ends_with("pdf") ? Site::Kind::Density : Site::Kind::Mass};
    const Expression* variate = &call->arguments.front();
    if (interval) {
      site.kind = interval->upper != nullptr ? Site::Kind::Below : Site::Kind::Above;
      variate = interval->upper != nullptr ? interval->upper : interval->lower;
    } else {
      site.is_factor = is_factor(probability, *variate);
      site.is_given_total = is_given_total(*call);
    }
    Expression copies = make.real(1);
    for (std::size_t i = 1; i < call->arguments.size(); ++i) {
      if (is_elementwise_argument(*call, i) && variate->type.is_scalar())
        copies = make.call("size", {call->arguments[i]});
    }
    Expression noted = note(site, *variate, copies);
    if (interval && interval->lower != nullptr && interval->upper != nullptr)
      noted = make.binary(ast::Operator::Add, noted, note({Site::Kind::Start}, *interval->lower, copies));
    value = std::move(noted);
  }
};

}  // namespace

ListingProgram listing_program(const DensityTerms& density, std::span<const Term* const> terms,
                               HostFunction note) {
  const trees::Maker make{*density.program, {density.program->sources().front(), 1, 1}};
  Lister lister{density.dependencies, terms, {density.program, std::move(note)}, make};
  ast::Program tree = select_terms(density, [&](const Term& term, Statement& statement) {
    if (term.kind != Term::Kind::Addend || std::ranges::count(terms, &term) == 0) return false;
    if (const auto* tilde = std::get_if<ast::Tilde>(&statement.node))
      statement = make.increment(tilde->density);
    Expression& value = std::get<ast::Increment>(statement.node).value;
    if (density.dependencies.reach({&term.value}).probabilities.empty())
      value = lister.note({Site::Kind::Constant}, value, make.real(1));
    return true;
  });
  for (trees::Statements* block : {&tree.transformed_parameters, &tree.model}) {
    for (Statement& statement : *block)
      trees::update_expressions(statement, [&](Expression& value) { lister.replace_probabilities(value); });
  }
  tree.parameters.push_back(make.declare("@anchor", BaseType::Real));
  return {lister.notes.finish(std::move(tree), "listing"), std::move(lister.sites)};
}

}  // namespace jrjc::audit
