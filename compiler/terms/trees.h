#pragma once

// Making and editing checked trees.

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/check/check.h"

namespace jrjc::trees {

using ast::Expression;
using ast::Statement;
using Statements = std::vector<Statement>;

/// A program whose tree is `tree`, which calls the functions of `base`. `description` counts among its
/// sources, so that its fingerprint is its own.
std::shared_ptr<const CheckedProgram> with_tree(std::shared_ptr<const CheckedProgram> base, ast::Program tree,
                                                const std::string& description);

/// Makes nodes that all have one location.
struct Maker {
  const CheckedProgram& program;
  Location location;

  [[nodiscard]] Expression real(double value) const;
  [[nodiscard]] Expression integer(std::int64_t value) const;
  [[nodiscard]] Expression name(std::string text, Type type) const;
  /// Of scalars.
  [[nodiscard]] Expression binary(ast::Operator op, Expression left, Expression right) const;
  /// `base[index]`
  [[nodiscard]] Expression element(Expression base, Expression index) const;
  /// Of a function of the library.
  [[nodiscard]] Expression call(const std::string& function, std::vector<Expression> arguments) const;

  /// With no sizes, a scalar. Otherwise an array.
  [[nodiscard]] Statement declare(std::string variable, BaseType base, std::vector<Expression> sizes = {},
                                  ast::Box<Expression> initial = {}) const;
  [[nodiscard]] Statement assign(Expression target, Expression value) const;
  /// `target += value`, for any scalar `target`.
  [[nodiscard]] Statement add_to(const Expression& target, Expression value) const;
  [[nodiscard]] Statement increment(Expression value) const;
  [[nodiscard]] Statement block(Statements statements = {}) const;
  [[nodiscard]] Statement when(Expression condition, Statement then) const;
  /// Runs what `body` makes of each scalar of `values`. `variable` is the stem of the loops' variables.
  [[nodiscard]] Statement for_each_scalar(Expression values, const std::string& variable,
                                          const std::function<Statement(Expression)>& body) const;
};

/// The type of `value[1]`.
Type element_type(Type type);
void drop_constraints(ast::SizedType& type);

/// Visits the statements that are directly within it.
void update_children(Statement& statement, const std::function<void(Statement&)>& update);
/// Visits it, then all the statements within it.
void for_each_nested(const Statement& statement, const std::function<void(const Statement&)>& visit);
/// Visits each outermost expression of it and of the statements within it.
void update_expressions(Statement& statement, const std::function<void(Expression&)>& update);
/// Visits every expression at any depth.
void for_each_expression(const Statement& statement, const std::function<void(const Expression&)>& visit);
/// Visits each place where a variable is declared.
void update_declared_names(Statement& statement, const std::function<void(std::string&)>& update);
/// Visits each expression that is a variable, which `update` may replace.
void update_variables(Expression& expression, const std::function<void(Expression&, ast::Name&)>& update);

bool is_loop(const Statement& statement);

}  // namespace jrjc::trees
