#pragma once

#include "compiler/rows/rows.h"

namespace jrjc::rows {

/// How a column enters the sums of a formula.
enum class Role : std::uint8_t {
  /// In any way: only rows that agree in it can be merged.
  Key,
  /// Given the keys, the sums are a polynomial of degree two at most in the columns of these three roles. A
  /// linear one is multiplied by no other. A product of two pooled ones has the same coefficient for all
  /// keys.
  Linear,
  Quadratic,
  Pooled,
  /// It, or its square, is a factor of every weighted sum, and is not negative.
  Weight,
  RootWeight,
};

struct Roles {
  std::vector<Role> columns;
  /// For each sum. One that is not weighted depends on the keys alone.
  std::vector<bool> is_weighted;
};

/// A role for each column, with few keys, and those with few values.
Roles find_roles(const ir::Function& function, const Rows& rows);

}  // namespace jrjc::rows
