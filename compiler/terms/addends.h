#pragma once

#include <vector>

#include "compiler/terms/dependencies.h"
#include "compiler/terms/trees.h"

namespace jrjc {

/// `scale` times the `factors` times `value`.
struct Addend {
  const ast::Expression* value = nullptr;
  double scale = 1;
  /// Scalars that depend on no parameter.
  Expressions factors;

  /// `other` in place of `value`.
  [[nodiscard]] ast::Expression weigh(ast::Expression other, const trees::Maker& make) const;
};

/// The parts of a sum of scalars, without those that are zero.
std::vector<Addend> split_addends(const ast::Expression& sum, const Dependencies& dependencies);

}  // namespace jrjc
