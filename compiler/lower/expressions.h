#pragma once

#include "compiler/lower/context.h"

namespace jrjc::lower {

/// The value of an expression. Scalars are read now; a container may read its sources when it is used.
Operand lower(Context& context, const ast::Expression& expression);
Value lower_scalar(Context& context, const ast::Expression& expression, ir::Kind kind);

/// The same with nothing read, so that a variable under subscripts and slots can be assigned.
Operand lower_place(Context& context, const ast::Expression& expression);

Operand lower_indexed(Context& context, const ast::Indexed& node, const ast::Expression& expression);

/// How messages name the expression.
std::string describe(const ast::Expression& expression);

}  // namespace jrjc::lower
