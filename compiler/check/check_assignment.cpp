#include <algorithm>
#include <utility>

#include "compiler/check/context.h"
#include "compiler/syntax/operators.h"
#include "compiler/syntax/walk.h"

namespace jrjc::check {
namespace {

using ast::Expression;

/// A variable, or a slot within it.
struct Place {
  std::string_view variable;
  std::vector<int> slots;

  auto operator<=>(const Place&) const = default;
};

/// What the left side of an assignment writes, and what its indices read.
struct Access {
  std::vector<Place> written;
  std::set<std::string_view> read;
};

void check_writable(Context& context, const std::string& name, const Location& location) {
  const Variable& variable = context.variables.find(name)->second;
  if (variable.role == Variable::Role::Argument) {
    context.diagnostics.error(location, "the argument '{}' cannot be assigned; copy it to a local variable",
                              name);
  } else if (variable.role == Variable::Role::LoopIndex) {
    context.diagnostics.error(location, "the loop variable '{}' cannot be assigned", name);
  } else if (variable.role == Variable::Role::Global && variable.block != context.block) {
    context.diagnostics.error(location, "'{}' belongs to '{}', so it cannot be assigned in '{}'", name,
                              block_name(variable.block), block_name(context.block));
  }
}

bool selects_several(const Expression& expression) {
  const auto* indexed = std::get_if<ast::Indexed>(&expression.node);
  return indexed != nullptr && std::ranges::any_of(indexed->subscripts, [](const ast::Subscript& subscript) {
           return subscript.is_range || subscript.lower->type.array_depth > 0;
         });
}

void note_reads(const ast::Box<Expression>& index, Access& access) {
  if (!index) return;
  ast::for_each_expression(*index, [&](const Expression& part) {
    if (const auto* name = std::get_if<ast::Name>(&part.node)) access.read.insert(name->name);
  });
}

bool has_target_form(const Expression& target, bool may_unpack) {
  if (const auto* indexed = std::get_if<ast::Indexed>(&target.node))
    return has_target_form(*indexed->base, false);
  if (const auto* slot = std::get_if<ast::TupleSlot>(&target.node))
    return has_target_form(*slot->base, false);
  if (const auto* tuple = std::get_if<ast::TupleLiteral>(&target.node)) {
    return may_unpack && std::ranges::all_of(tuple->elements, [](const Expression& each) {
             return has_target_form(each, true);
           });
  }
  return std::holds_alternative<ast::Name>(target.node);
}

void check_target(Context& context, const Expression& target, Access& access) {
  if (const auto* tuple = std::get_if<ast::TupleLiteral>(&target.node)) {
    for (const Expression& element : tuple->elements) check_target(context, element, access);
  } else if (const auto* slot = std::get_if<ast::TupleSlot>(&target.node)) {
    check_target(context, *slot->base, access);
    access.written.back().slots.push_back(slot->slot);
  } else if (const auto* indexed = std::get_if<ast::Indexed>(&target.node)) {
    check_target(context, *indexed->base, access);
    if (selects_several(*indexed->base)) {
      context.diagnostics.error(target.location,
                                "on the left of an assignment, nothing can be indexed again after a "
                                "range or an array of indices; put all the indices in one '[...]'");
    }
    for (const ast::Subscript& subscript : indexed->subscripts) {
      note_reads(subscript.lower, access);
      note_reads(subscript.upper, access);
    }
  } else {
    const std::string& name = std::get<ast::Name>(target.node).name;
    check_writable(context, name, target.location);
    access.written.push_back({name});
  }
}

/// The parts of an unpacking are assigned as if at once, so none may depend on another.
void check_independent(Context& context, Access& access, const Location& location) {
  std::ranges::sort(access.written);
  const auto overlap = std::ranges::adjacent_find(access.written, [](const Place& outer, const Place& inner) {
    return outer.variable == inner.variable &&
           std::ranges::mismatch(outer.slots, inner.slots).in1 == outer.slots.end();
  });
  if (overlap != access.written.end()) {
    context.diagnostics.error(location, "one statement cannot assign to '{}' twice", overlap->variable);
  }
  for (const Place& place : access.written) {
    if (!access.read.contains(place.variable)) continue;
    context.diagnostics.error(
        location, "'{}' is assigned here, so the indices on the left cannot use it; compute them first",
        place.variable);
  }
}

/// Rewrites `x op= e` as `x = x op e`.
void expand_compound(Context& context, ast::Assignment& assignment, ast::Operator op,
                     const Location& location) {
  const Expression& target = assignment.target;
  const Type operand = assignment.value.type;
  const bool is_elementwise = op == ast::Operator::ElementMultiply || op == ast::Operator::ElementDivide;
  bool allowed =
      !(is_elementwise && is_number(target.type)) && (op != ast::Operator::Divide || is_number(operand));
  if (allowed) {
    assignment.value = {
        ast::Binary{op, Expression{ast::AssignedValue{}, target.location, target.type, target.is_data},
                    std::move(assignment.value)},
        location};
    check_operator(context, assignment.value);
    allowed = !is_valid(assignment.value) || assignment.value.type == target.type;
  }
  if (!allowed) {
    context.diagnostics.error(location, "'{}=' cannot be applied to {} and {}", syntax::spelling(op),
                              to_string(target.type), to_string(operand));
  }
}

}  // namespace

void check_assignment(Context& context, ast::Assignment& assignment, const Location& location) {
  Expression& target = assignment.target;
  if (!has_target_form(target, true)) {
    context.diagnostics.error(target.location,
                              "only a variable, a part of one, or a tuple of those can be assigned");
    return;
  }
  check_expression(context, target);
  check_expression(context, assignment.value);
  if (!is_valid(target)) return;
  Access access;
  check_target(context, target, access);
  if (!context.is_library()) check_independent(context, access, target.location);
  if (!is_valid(assignment.value)) return;

  if (const auto op = std::exchange(assignment.compound, std::nullopt)) {
    expand_compound(context, assignment, *op, location);
  } else if (!promotions(assignment.value.type, target.type)) {
    context.diagnostics.error(assignment.value.location, "the left side is {}, so it cannot be assigned {}",
                              to_string(target.type), to_string(assignment.value.type));
  }
}

}  // namespace jrjc::check
