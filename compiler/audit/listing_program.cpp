#include <algorithm>

#include "compiler/audit/likelihood.h"
#include "compiler/syntax/walk.h"
#include "compiler/terms/select_terms.h"
#include "compiler/terms/symbolic.h"
#include "compiler/terms/trees.h"

namespace jrjc::audit {
namespace {

using ast::Expression;
using ast::Statement;

/// The overloads of `note`: one for every type that data can have, up to this depth of arrays.
constexpr int max_array_depth = 6;

ast::Program declare_note(HostFunction note, const Location& location) {
  const auto host = std::make_shared<const HostFunction>(std::move(note));
  const Type real{BaseType::Real};
  ast::Program tree;
  for (const BaseType base :
       {BaseType::Int, BaseType::Real, BaseType::Vector, BaseType::RowVector, BaseType::Matrix}) {
    for (int depth = 0; depth <= max_array_depth; ++depth) {
      tree.functions.push_back(
          {.name = "note",
           .result = real,
           .parameters = {{real, "tag"}, {{base, depth}, "values"}, {real, "copies"}, {real, "anchor"}},
           .body = Statement{ast::Block(), location},
           .location = location,
           .host = host});
    }
  }
  return tree;
}

struct Lister {
  const Dependencies& dependencies;
  const CheckedProgram& notes;
  trees::Maker make;

  [[nodiscard]] Expression note(int tag, Expression values, Expression copies) const {
    const auto& overloads = notes.tree().functions;
    const auto overload = std::ranges::find(
        overloads, values.type, [](const ast::Function& each) { return each.parameters[1].type; });
    // A tuple, or an array deeper than any overload.
    if (overload == overloads.end()) return make.real(0);
    return {ast::Call{.name = "note",
                      .arguments = {make.real(tag), std::move(values), std::move(copies),
                                    make.name("@anchor", {BaseType::Real})},
                      .callee = {&*overload}},
            make.location,
            {BaseType::Real}};
  }

  void replace_probabilities(Expression& value) const {
    const auto interval = as_interval(value);
    const Expression& probability = interval ? *interval->call : value;
    const ast::Call* call = library_call(probability);
    if (call == nullptr || !dependencies.is_likelihood(probability)) {
      ast::update_children(value, [&](Expression& child) { replace_probabilities(child); });
      return;
    }
    const Tag tag = interval ? Tag::Event : call->name.ends_with("pdf") ? Tag::Density : Tag::Mass;
    const Expression& variate = call->arguments.front();
    Expression copies = make.real(1);
    for (std::size_t i = 1; i < call->arguments.size(); ++i) {
      const bool is_spread = call->callee.broadcast == ast::Broadcast::Sum &&
                             rank(call->arguments[i].type) > rank(call->callee.function->parameters[i].type);
      if (is_spread && variate.type.is_scalar()) copies = make.call("size", {call->arguments[i]});
    }
    value = note(static_cast<int>(tag), variate, std::move(copies));
  }
};

}  // namespace

std::shared_ptr<const CheckedProgram> listing_program(const DensityTerms& density,
                                                      std::span<const Term* const> terms, HostFunction note) {
  const Location start{density.program->sources().front(), 1, 1};
  const auto notes = trees::with_tree(density.program, declare_note(std::move(note), start), "");
  const Lister lister{density.dependencies, *notes, {*notes, start}};
  const trees::Maker& make = lister.make;
  ast::Program tree = select_terms(density, [&](const Term& term, Statement& statement) {
    if (term.kind != Term::Kind::Addend || std::ranges::count(terms, &term) == 0) return false;
    if (const auto* tilde = std::get_if<ast::Tilde>(&statement.node))
      statement = make.increment(tilde->density);
    Expression& value = std::get<ast::Increment>(statement.node).value;
    if (density.dependencies.reach({&term.value}).probabilities.empty())
      value = lister.note(static_cast<int>(Tag::Constant), value, make.real(1));
    return true;
  });
  for (trees::Statements* block : {&tree.transformed_parameters, &tree.model}) {
    for (Statement& statement : *block)
      trees::update_expressions(statement, [&](Expression& value) { lister.replace_probabilities(value); });
  }
  tree.functions.push_back(notes->tree().functions.front());
  tree.parameters.push_back(make.declare("@anchor", BaseType::Real));
  return trees::with_tree(notes, std::move(tree), "listing");
}

}  // namespace jrjc::audit
