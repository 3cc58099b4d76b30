#pragma once

#include <string_view>

#include "compiler/syntax/ast.h"

namespace jrjc::syntax {

std::string_view spelling(ast::Operator op);

/// The binary operator spelled so.
ast::Operator binary_operator(std::string_view spelling);

/// Higher binds tighter.
int precedence(ast::Operator op);

}  // namespace jrjc::syntax
