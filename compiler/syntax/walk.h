#pragma once

#include <functional>

#include "compiler/syntax/ast.h"

namespace jrjc::ast {

using ExpressionVisitor = std::function<void(const Expression&)>;

/// Visits the expression's operands, arguments, indices and elements, in the order written.
void for_each_child(const Expression& expression, const ExpressionVisitor& visit);
/// The same, where the visitor may change them.
void update_children(Expression& expression, const std::function<void(Expression&)>& update);

/// Visits the expression, then all that is within it.
void for_each_expression(const Expression& expression, const ExpressionVisitor& visit);

}  // namespace jrjc::ast
