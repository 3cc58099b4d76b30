#pragma once

// The log density as a list of terms, with variables replaced by their definitions.

#include <cstdint>
#include <vector>

#include "compiler/terms/dependencies.h"

namespace jrjc {

enum class TermRole : std::uint8_t {
  Prior,
  Likelihood,
  /// Written with `jacobian +=`.
  Jacobian,
  /// Free of parameters and of observations.
  Constant,
};

struct Term {
  enum class Kind : std::uint8_t {
    /// `scale` times the `factors` times `value` is added to the target.
    Addend,
    /// `value` calls a function that may add anything to the target.
    Effect,
    /// A `reject`, which has no value, or a `value` that calls a function which has one.
    Rejection,
    /// `value` is a transformed parameter that must meet the constraints of `type`.
    Constraint,
  };

  Kind kind = Kind::Addend;
  /// Null for the head of a loop or a branch.
  const ast::Statement* statement = nullptr;
  ast::Expression value;
  Location location;
  Frames frames;
  double scale = 1;
  /// Scalars that depend on no parameter.
  std::vector<ast::Expression> factors;
  /// Of `T[lower, upper]`.
  ast::Box<ast::Expression> lower, upper;
  const ast::SizedType* type = nullptr;
  /// Of an addend: the calls in its statement that may reject values of the parameters.
  std::vector<ast::Expression> checks;

  TermRole role = TermRole::Prior;
  /// It has parameters but no observation, and is no density of a parameter, so its spelling does not show
  /// its role. A likelihood that is written out may need it, as one needs `-N * log(sigma)`.
  bool is_loose = false;
  /// It is taken for prior, but could be the likelihood of data that nothing else observes.
  bool is_ambiguous = false;
  /// Of a loose or constant term: it depends on how many observations there are.
  bool counts_observations = false;
  /// Of a loose term: each of its parameters has a density without it.
  bool is_additional = false;
  /// It is the probability of an interval around an observation, which was rounded.
  bool is_rounding = false;

  /// The value, factors and truncation bounds.
  [[nodiscard]] Expressions expressions() const;
  /// Those, and the values that steer it.
  [[nodiscard]] Expressions with_steering() const;
};

/// The terms of `transformed parameters` and `model` of a program in normal form, without their roles.
std::vector<Term> collect_terms(const ast::Program& program, const Dependencies& dependencies);

/// The term with its loops and branches.
std::string to_source(const Term& term);

}  // namespace jrjc
