#pragma once

#include "compiler/lower/declared.h"

namespace jrjc::lower {

/// Lowers statements that no `break`, `continue` or `return` leaves.
void lower_statements(Context& context, std::span<const ast::Statement> statements);

/// Lowers a block whose own variables outlive it, and returns those. `sizes`, if given, knows their sizes.
std::vector<Declared> lower_top_level(Context& context, std::span<const ast::Statement> statements,
                                      const std::function<Declared(const ast::Declaration&)>& sizes);

/// A local variable. `following` is the rest of its scope.
void lower_declaration(Context& context, const ast::Declaration& declaration,
                       std::span<const ast::Statement> following);
/// The same, for one whose sizes are known.
void define_variable(Context& context, const Declared& declared, const ast::Declaration& declaration,
                     std::span<const ast::Statement> following);
void lower_assignment(Context& context, const ast::Assignment& assignment);
/// Stores `value` in `target`, which it may read.
void assign(Context& context, const Operand& target, Operand value, const std::string& name);

void lower_increment(Context& context, const ast::Increment& increment);
void lower_tilde(Context& context, const ast::Tilde& tilde);

void lower_message(Context& context, const ast::Message& message, const Location& location);
/// Fails with the parts as its message unless `condition` holds.
void lower_requirement(Context& context, Value condition, Role role, std::span<const ast::Expression> parts,
                       const Location& location);

}  // namespace jrjc::lower
