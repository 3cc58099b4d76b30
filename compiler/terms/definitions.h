#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>

#include "compiler/terms/dependencies.h"

namespace jrjc {

/// The values of the variables of `transformed parameters` and `model`, as a walk in order passes their
/// assignments.
class Definitions {
 public:
  Definitions(const ast::Program& program, const Dependencies& dependencies);

  /// Takes in a declaration or an assignment.
  void pass(const ast::Statement& statement);

  /// Takes in a loop or a branch, and expands its values.
  void enter(Frame& frame);

  /// Puts in each variable's definition, or marks its version where there is no short and certain one. Sizes
  /// of parameters become the declared sizes.
  [[nodiscard]] ast::Expression expand(ast::Expression expression) const;

 private:
  struct Variable {
    /// Whether it is ever assigned in part, or under a loop or branch that is not around its declaration.
    bool is_irregular = false;
    std::size_t depth = 0;
    /// Whether the name is now a loop's variable, this one having gone out of scope.
    bool is_replaced = false;
    int version = 0;
    ast::Box<ast::Expression> value;
  };

  void assign(const std::string& name, const Type& type, ast::Expression value);
  void expand_in_place(ast::Expression& expression) const;
  [[nodiscard]] const ast::Expression* declared_size(const ast::Expression& expression) const;

  const Dependencies& dependencies_;
  std::map<std::string, Variable, std::less<>> variables_;
};

/// The value of an assignment, with the left side written out where it was compound.
ast::Expression assigned_value(const ast::Assignment& assignment);

}  // namespace jrjc
