#pragma once

// What the library's densities state of themselves, in the form that the audit reads.

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "compiler/syntax/ast.h"

namespace jrjc::audit {

struct Distribution {
  std::string_view name;
  /// A letter for each argument after the variate: `p` if it must be positive, `u` if it must lie between 0
  /// and 1, `r` if it may be any real, `m` if it is a matrix with a constraint.
  std::string_view arguments;
  /// The ends of a univariate support: `0` or `1`, `a` or `b` for the first or second argument, or `-` for
  /// none.
  char lower = '-';
  char upper = '-';
  /// The point about which it is symmetric, in the same way.
  char centre = '-';
  bool is_univariate = true;
  /// The type on which a multivariate one integrates to one.
  ast::Constraint space = ast::Constraint::None;
};

/// Given a call of any of its functions. Null for one that is the user's, is discrete, or has
/// `@support(none)`.
const Distribution* find_distribution(const ast::Expression& call);

/// The letters of `Distribution::arguments` for a call of any density of the library, discrete ones too.
/// Empty if it states none.
std::string argument_ranges(const ast::Expression& call);

/// The expression that a letter of a `Distribution` stands for in `call`.
std::optional<ast::Expression> table_value(char letter, const ast::Call& call);

}  // namespace jrjc::audit
