#include "compiler/syntax/walk.h"

namespace jrjc::ast {
namespace {

struct Children {
  const ExpressionVisitor& visit;

  void each(const Box<Expression>& child) const {
    if (child) visit(*child);
  }
  void each(const std::vector<Expression>& children) const {
    for (const Expression& child : children) visit(child);
  }
  template <class... Parts>
  void all(const Parts&... parts) const {
    (each(parts), ...);
  }

  void operator()(const Unary& node) const { all(node.operand); }
  void operator()(const Binary& node) const { all(node.left, node.right); }
  void operator()(const Conditional& node) const { all(node.condition, node.if_true, node.if_false); }
  void operator()(const Call& node) const { all(node.arguments); }
  void operator()(const Indexed& node) const {
    all(node.base);
    for (const Subscript& subscript : node.subscripts) all(subscript.lower, subscript.upper);
  }
  void operator()(const TupleSlot& node) const { all(node.base); }
  void operator()(const ArrayLiteral& node) const { all(node.elements); }
  void operator()(const RowLiteral& node) const { all(node.elements); }
  void operator()(const TupleLiteral& node) const { all(node.elements); }
  void operator()(const Tabulation& node) const { all(node.type.array_sizes, node.type.sizes, node.element); }
  void operator()(const auto& /*leaf*/) const {}
};

}  // namespace

void for_each_child(const Expression& expression, const ExpressionVisitor& visit) {
  std::visit(Children{visit}, expression.node);
}

void for_each_expression(const Expression& expression, const ExpressionVisitor& visit) {
  visit(expression);
  for_each_child(expression, [&](const Expression& child) { for_each_expression(child, visit); });
}

}  // namespace jrjc::ast
