#include <algorithm>

#include "compiler/lower/declared.h"
#include "compiler/lower/expressions.h"
#include "compiler/lower/statements.h"
#include "compiler/lower/storage.h"
#include "compiler/lower/syntax_queries.h"

namespace jrjc::lower {
namespace {

bool reads_from(const Operand& value, const Operand& target) {
  return value.depends_on(target.buffer) ||
         std::ranges::any_of(target.slots, [&](const Operand& slot) { return reads_from(value, slot); });
}

Operand lower_target(Context& context, const ast::Expression& target) {
  const auto* unpacking = std::get_if<ast::TupleLiteral>(&target.node);
  if (unpacking == nullptr) return lower_place(context, target);
  std::vector<Operand> slots;
  Type type{.base = BaseType::Tuple};
  for (const ast::Expression& slot : unpacking->elements) {
    slots.push_back(lower_target(context, slot));
    type.slots.push_back(slots.back().type);
  }
  return make_tuple(std::move(type), std::move(slots));
}

/// For a scalar `x += e` or `x -= e`, the operation.
const ast::Binary* as_accumulation(const ast::Assignment& assignment) {
  const auto* sum = std::get_if<ast::Binary>(&assignment.value.node);
  const bool matches = sum != nullptr &&
                       (sum->op == ast::Operator::Add || sum->op == ast::Operator::Subtract) &&
                       std::holds_alternative<ast::AssignedValue>(sum->left->node);
  return matches ? sum : nullptr;
}

/// The library's sums of products may be fused, wherever they are called from.
Value lower_term(Context& context, const ast::Expression& term, ir::Kind kind) {
  const auto* product = std::get_if<ast::Binary>(&term.node);
  if (!context.frame->site || product == nullptr || product->op != ast::Operator::Multiply)
    return lower_scalar(context, term, kind);
  const Value left = lower_scalar(context, *product->left, kind);
  return context.multiply(left, lower_scalar(context, *product->right, kind));
}

}  // namespace

void assign(Context& context, const Operand& target, Operand value, const std::string& name) {
  value = promote(context, std::move(value), target.type);
  check_same_shape(context, value, target, context.statement, "the value", name);
  copy_elements(context, target, reads_from(value, target) ? own_copy(context, value) : value);
}

void lower_assignment(Context& context, const ast::Assignment& assignment) {
  const Operand target = lower_target(context, assignment.target);
  if (const ast::Binary* sum = as_accumulation(assignment)) {
    const Value term = lower_term(context, *sum->right, kind_of(target.type));
    context.accumulate(target.buffer, (*target.at)({}),
                       sum->op == ast::Operator::Add ? term : context.negate(term));
    return;
  }
  context.frame->assigned = &target;
  Operand value = lower(context, assignment.value);
  context.frame->assigned = nullptr;
  assign(context, target, std::move(value),
         context.frame->site ? "its destination" : describe(assignment.target));
}

void lower_declaration(Context& context, const ast::Declaration& declaration,
                       std::span<const ast::Statement> following) {
  define_variable(context, evaluate_sizes(context, declaration.type, declaration.name), declaration,
                  following);
}

void define_variable(Context& context, const Declared& declared, const ast::Declaration& declaration,
                     std::span<const ast::Statement> following) {
  const auto storage = [&] {
    return assemble(declared, [&](const Declared& leaf) { return allocate(context, leaf.type, leaf.shape); });
  };
  Operand variable;
  // Stan lets an initial value name its own variable, which is then still unassigned.
  if (!declaration.initial || names_in(*declaration.initial).contains(declared.name)) {
    variable = storage();
    mark_unassigned(context, variable);
    bind_variable(*context.frame, declared.name, variable);
    if (declaration.initial) assign(context, variable, lower(context, *declaration.initial), declared.name);
    return;
  }
  const Operand value = promote(context, lower(context, *declaration.initial), declared.type);
  if (declared.type.is_scalar() ? !assigns(following, declared.name)
                                : value.is_temporary && value.shape == declared.shape) {
    variable = value;
  } else {
    variable = storage();
    assign(context, variable, value, declared.name);
  }
  bind_variable(*context.frame, declared.name, std::move(variable));
}

}  // namespace jrjc::lower
