#include "compiler/structure/averaged_mixtures.h"

#include "compiler/syntax/walk.h"
#include "compiler/terms/symbolic.h"
#include "compiler/terms/trees.h"

namespace jrjc {
namespace {

using ast::Expression;

/// Returns whether it has changed anything.
bool average(const CheckedProgram& program, Expression& expression) {
  bool has_changed = false;
  ast::update_children(expression,
                       [&](Expression& child) { has_changed = average(program, child) || has_changed; });
  const ast::Call* call = library_call(expression);
  if (call == nullptr || (call->name != "log_sum_exp" && call->name != "log_mix") ||
      expression.type != Type{BaseType::Real})
    return has_changed;
  const std::span<const Expression> parts =
      std::span(call->arguments).subspan(call->name == "log_mix" ? 1 : 0);
  const trees::Maker make{program, expression.location};
  if (parts.size() == 2) {
    expression = make.binary(ast::Operator::Multiply, make.real(0.5),
                             make.binary(ast::Operator::Add, parts[0], parts[1]));
  } else if (trees::element_type(parts[0].type) == Type{BaseType::Real}) {
    expression = make.call("mean", {parts[0]});
  } else {
    return has_changed;
  }
  return true;
}

}  // namespace

std::shared_ptr<const CheckedProgram> averaged_mixtures(
    const std::shared_ptr<const CheckedProgram>& program) {
  ast::Program tree = program->tree();
  tree.generated_quantities.clear();
  bool has_changed = false;
  for (trees::Statements* block : {&tree.transformed_parameters, &tree.model}) {
    for (ast::Statement& statement : *block)
      trees::update_expressions(
          statement, [&](Expression& each) { has_changed = average(*program, each) || has_changed; });
  }
  return has_changed ? trees::with_tree(program, std::move(tree), "averaged mixtures") : nullptr;
}

}  // namespace jrjc
