#pragma once

// The log density as a list of terms, with sums split and variables replaced by their definitions.

#include <cstdint>
#include <vector>

#include "compiler/audit/dependencies.h"

namespace jrjc::audit {

struct Term {
  enum class Kind : std::uint8_t {
    /// `scale` times the `factors` times `value` is added to the target.
    Addend,
    /// `value` calls a function that may add anything to the target, or may reject.
    Effect,
    /// A `reject`. It has no value.
    Rejection,
    /// `value` is a transformed parameter that must meet the constraints of `type`.
    Constraint,
  };

  Kind kind = Kind::Addend;
  ast::Expression value;
  Location location;
  Frames frames;
  double scale = 1;
  /// Scalars that depend on no parameter.
  std::vector<ast::Expression> factors;
  /// Of `T[lower, upper]`.
  ast::Box<ast::Expression> lower, upper;
  const ast::SizedType* type = nullptr;

  /// The value, factors and truncation bounds.
  [[nodiscard]] Expressions expressions() const;
};

/// The terms of `transformed parameters` and `model`.
std::vector<Term> collect_terms(const ast::Program& program, const Dependencies& dependencies);

/// The term with its loops and branches.
std::string to_source(const Term& term);

}  // namespace jrjc::audit
