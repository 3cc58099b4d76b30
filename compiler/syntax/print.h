#pragma once

#include <span>
#include <string>

#include "compiler/syntax/ast.h"

namespace jrjc::ast {

/// Stan source for a checked expression of a user's program. Operators that became calls are operators again.
std::string to_source(const Expression& expression);
/// The same, in parentheses unless it can be indexed or multiplied as it stands.
std::string to_operand(const Expression& expression);
/// Separated by commas.
std::string to_source(std::span<const Expression> expressions);
std::string to_source(const SizedType& type);

}  // namespace jrjc::ast
