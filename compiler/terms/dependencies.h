#pragma once

#include <functional>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/terms/control.h"

namespace jrjc {

using Names = std::set<std::string_view>;
using Expressions = std::vector<const ast::Expression*>;

/// All that a value may be computed from.
struct Reach {
  Names variables;
  Names parameters;
  /// The calls of probability functions on the way.
  Expressions probabilities;
  std::set<const ast::Function*> user_functions;
};

/// Which variables flow into which, by value or by steering, whatever the order of the statements.
class Dependencies {
 public:
  /// The program must outlive this.
  explicit Dependencies(const ast::Program& program);

  /// Of a parameter, or null.
  [[nodiscard]] const ast::Declaration* parameter(std::string_view name) const;
  /// Of data or transformed data, or null.
  [[nodiscard]] const ast::Declaration* data(std::string_view name) const;
  /// Whether it is of the `data` block.
  [[nodiscard]] bool is_input(std::string_view name) const;
  /// The values given to the variable or its elements, or the container that it runs over.
  [[nodiscard]] std::span<const ast::Expression* const> values_of(std::string_view name) const;

  /// It does not look into an expression that `skips` picks.
  [[nodiscard]] Reach reach(Expressions roots,
                            const std::function<bool(const ast::Expression&)>& skips = {}) const;
  [[nodiscard]] bool has_parameters(const ast::Expression& expression) const {
    return !reach({&expression}).parameters.empty();
  }

  /// Whether it is a call that gives the probability of data.
  [[nodiscard]] bool is_likelihood(const ast::Expression& expression) const;

  /// The data and parameters whose elements a value holds, one for one.
  struct Origins {
    /// Of the `data` block.
    Names data;
    Names parameters;
    /// Whether they are only selected and rearranged.
    bool are_unchanged = true;
  };
  [[nodiscard]] Origins origins(const ast::Expression& value) const;

  /// Whether it is made of data, transformed data and the indices of `frames` alone.
  [[nodiscard]] bool is_evaluable(const ast::Expression& expression, const Frames& frames) const;
  /// Whether the data alone say how often a statement within them runs.
  [[nodiscard]] bool is_evaluable(const Frames& frames) const;

  /// The text of everything that is assigned to the variable or steers that.
  [[nodiscard]] std::string definitions(std::string_view name) const;

 private:
  struct Variable {
    Expressions sizes;
    Expressions sources;
    /// Those of the sources that are assigned to it.
    Expressions values;
    bool is_input = false;
    const ast::Declaration* as_parameter = nullptr;
    const ast::Declaration* as_data = nullptr;
  };

  void add_statement(const ast::Statement& statement, const Frames& frames);
  void add_assignment(const ast::Assignment& assignment, const Expressions& sources);

  std::map<std::string, Variable, std::less<>> variables_;
  /// Keeps alive the steering values in `variables_`.
  std::set<std::shared_ptr<const Frame>> frames_;
};

/// The values that steer a statement.
Expressions steering_values(const Frames& frames);

/// The expressions in a statement that holds no others.
Expressions evaluated_expressions(const ast::Statement& statement);

/// The names of the variables that an assignment to `target` changes.
Names assigned_variables(const ast::Expression& target);

}  // namespace jrjc
