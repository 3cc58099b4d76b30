#include <algorithm>

#include "compiler/check/context.h"
#include "compiler/syntax/operators.h"

namespace jrjc::check {
namespace {

using ast::Expression;
using ast::Operator;
using enum ast::Operator;

bool is_comparison(Operator op) { return op >= Less && op <= NotEqual; }

/// The library function behind an operator on containers. Empty if it has none.
std::string_view function_name(Operator op, std::span<const Expression> operands) {
  switch (op) {
    case Add: return "add";
    case Subtract: return "subtract";
    case Multiply: return "multiply";
    case Divide:
      return rank(operands.front().type) > 0 && rank(operands.back().type) == 2 ? "mdivide_right" : "divide";
    case LeftDivide: return "mdivide_left";
    case Power:
    case ElementPower: return "pow";
    case ElementMultiply: return "elt_multiply";
    case ElementDivide: return "elt_divide";
    case Equal: return "logical_eq";
    case NotEqual: return "logical_neq";
    case Negate: return "minus";
    case Transpose: return "transpose";
    default: return {};
  }
}

std::string advice(Operator op, std::span<const Expression> operands) {
  const Type& left = operands.front().type;
  const Type& right = operands.back().type;
  if (left.is_scalar() && right.is_scalar()) {
    if (op == And || op == Or || op == Not) return "; compare a real with '!= 0'";
    if (op == Modulo) return "; for reals, write 'fmod'";
    return op == IntDivide ? "; for reals, write '/'" : "";
  }
  if (is_number(left) && is_number(right)) return is_comparison(op) ? "; complex numbers have no order" : "";
  if (is_comparison(op)) return "; compare the elements one at a time";
  if (left.array_depth > 0 || right.array_depth > 0)
    return "; arrays have no arithmetic, so convert with 'to_vector' or 'to_matrix'";
  if (op == Multiply && left == right) return "; write '.*' for the elements' products, or 'dot_product'";
  if (op == Divide && rank(right) > 0) return "; write './' to divide element by element";
  return {};
}

/// Makes `expression` a call of the operator's function.
void lower_to_call(Context& context, Expression& expression, Operator op, std::vector<Expression> operands) {
  const std::string_view name = function_name(op, operands);
  const std::vector<Argument> arguments = arguments_of(operands);
  const bool takes_arrays = op == Power || op == ElementPower || op == Negate;
  const bool has_array =
      std::ranges::any_of(arguments, [](const Argument& each) { return each.type.array_depth > 0; });
  const bool is_complex = arguments.front().type.is_complex || arguments.back().type.is_complex;
  const std::vector<Choice> choices =
      choose(library_candidates(context.instances.index(), name, false, is_complex), arguments);
  if (choices.empty() || (has_array && !takes_arrays)) {
    context.diagnostics.error(expression.location, "'{}' cannot be applied to {}{}{}", syntax::spelling(op),
                              to_string(arguments.front().type),
                              arguments.size() == 2 ? " and " + to_string(arguments.back().type) : "",
                              advice(op, operands));
    return;
  }
  expression.node = ast::Call{std::string(name), std::move(operands)};
  complete_call(context, expression, choices.front());
}

void check_unary(Context& context, Expression& expression, ast::Unary& node) {
  const Type& type = node.operand->type;
  if (!is_valid(*node.operand)) return;
  if (node.op == Plus && type.array_depth == 0 && !is_plain_tuple(type)) {
    Expression operand = std::move(*node.operand);
    expression = std::move(operand);
  } else if ((node.op == Negate && type.is_scalar()) || (node.op == Not && type == Type{BaseType::Int})) {
    expression.type = type;
    expression.is_data = node.operand->is_data;
  } else {
    std::vector<Expression> operands;
    operands.push_back(std::move(*node.operand));
    lower_to_call(context, expression, node.op, std::move(operands));
  }
}

/// The type of an operation on two scalars that stays an operator. `Invalid` for any other.
Type scalar_result(Operator op, const Type& left, const Type& right) {
  if (!left.is_scalar() || !right.is_scalar() || op == Power || op == ElementPower || op == LeftDivide)
    return {};
  if (is_comparison(op) || (is_discrete(left) && is_discrete(right))) return {BaseType::Int};
  return op == And || op == Or || op == Modulo || op == IntDivide ? Type{} : Type{BaseType::Real};
}

void warn_of_likely_slips(Context& context, const Expression& expression, const ast::Binary& node) {
  const Type& left = node.left->type;
  if (node.op == Divide && left == Type{BaseType::Int} && node.right->type == left) {
    context.diagnostics.warning(
        expression.location,
        "dividing two integers drops the remainder; multiply one by 1.0 to keep it, or "
        "write '%/%' if that is meant");
  }
  if (node.op == Power && left.base == BaseType::Matrix) {
    context.diagnostics.warning(
        expression.location,
        "'^' raises each element of a matrix; write 'matrix_power' for a repeated product, "
        "or '.^' if that is meant");
  }
  // A parenthesis would put the inner comparison after the start of the outer one.
  const auto* inner = std::get_if<ast::Binary>(&node.left->node);
  if (is_comparison(node.op) && inner != nullptr && is_comparison(inner->op) &&
      node.left->location.column == expression.location.column) {
    context.diagnostics.warning(
        expression.location,
        "'a < b < c' compares c with the 0 or 1 of 'a < b'; join two comparisons with '&&'");
  }
}

void check_binary(Context& context, Expression& expression, ast::Binary& node) {
  if (!is_valid(*node.left) || !is_valid(*node.right)) return;
  warn_of_likely_slips(context, expression, node);
  expression.type = scalar_result(node.op, node.left->type, node.right->type);
  if (is_valid(expression)) {
    if (node.op == ElementMultiply) node.op = Multiply;
    if (node.op == ElementDivide) node.op = Divide;
    expression.is_data = node.left->is_data && node.right->is_data;
    return;
  }
  std::vector<Expression> operands;
  operands.reserve(2);
  operands.push_back(std::move(*node.left));
  operands.push_back(std::move(*node.right));
  lower_to_call(context, expression, node.op, std::move(operands));
}

}  // namespace

void check_operator(Context& context, Expression& expression) {
  if (auto* unary = std::get_if<ast::Unary>(&expression.node)) {
    check_unary(context, expression, *unary);
  } else {
    check_binary(context, expression, std::get<ast::Binary>(expression.node));
  }
}

}  // namespace jrjc::check
