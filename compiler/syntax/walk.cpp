#include "compiler/syntax/walk.h"

#include <type_traits>

namespace jrjc::ast {
namespace {

/// `Tree` is `Expression` or `const Expression`.
template <class Tree>
void visit_children(Tree& expression, const std::function<void(Tree&)>& visit) {
  const auto boxes = [&](auto&... children) { ((children ? visit(*children) : void()), ...); };
  const auto list = [&](auto& children) {
    for (Tree& child : children) visit(child);
  };
  std::visit(
      [&](auto& node) {
        using Node = std::remove_cvref_t<decltype(node)>;
        if constexpr (std::is_same_v<Node, Unary>) boxes(node.operand);
        if constexpr (std::is_same_v<Node, Binary>) boxes(node.left, node.right);
        if constexpr (std::is_same_v<Node, Conditional>) boxes(node.condition, node.if_true, node.if_false);
        if constexpr (std::is_same_v<Node, Call>) list(node.arguments);
        if constexpr (requires { node.elements; }) list(node.elements);
        if constexpr (requires { node.base; }) boxes(node.base);
        if constexpr (std::is_same_v<Node, Indexed>) {
          for (auto& subscript : node.subscripts) boxes(subscript.lower, subscript.upper);
        }
        if constexpr (std::is_same_v<Node, Tabulation>) {
          list(node.type.array_sizes);
          list(node.type.sizes);
          boxes(node.element);
        }
      },
      expression.node);
}

}  // namespace

void for_each_child(const Expression& expression, const ExpressionVisitor& visit) {
  visit_children(expression, visit);
}

void update_children(Expression& expression, const std::function<void(Expression&)>& update) {
  visit_children(expression, update);
}

void for_each_expression(const Expression& expression, const ExpressionVisitor& visit) {
  visit(expression);
  for_each_child(expression, [&](const Expression& child) { for_each_expression(child, visit); });
}

}  // namespace jrjc::ast
