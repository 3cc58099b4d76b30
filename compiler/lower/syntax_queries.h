#pragma once

// Questions about the syntax tree that decide how it is lowered.

#include <set>
#include <span>
#include <string>

#include "compiler/syntax/ast.h"

namespace jrjc::lower {

/// Whether any of the statements assigns to the variable or to a part of it.
bool assigns(std::span<const ast::Statement> statements, const std::string& name);

/// Whether the expression may have another value when it is evaluated again after `body`.
bool may_change(const ast::Expression& expression, const ast::Statement& body);

/// Whether `body` assigns to a variable whose value, and not just its shape, the expression uses.
bool changes_operands(const ast::Statement& body, const ast::Expression& expression);

struct Exits {
  bool breaks = false;
  bool continues = false;
  bool returns = false;
};
/// The ways in which control may leave a loop's body early.
Exits exits_of(const ast::Statement& body);

/// Whether the function reads each element of a parameter at most once, so that a computed argument need not
/// be stored first.
bool streams(const ast::Function& function, std::size_t parameter);

/// Whether the expression does arithmetic on reals, rather than only moving them.
bool computes(const ast::Expression& expression);

/// The variables that the expression names.
std::set<std::string> names_in(const ast::Expression& expression);

}  // namespace jrjc::lower
