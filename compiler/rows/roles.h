#pragma once

#include "compiler/rows/rows.h"

namespace jrjc::rows {

/// How a column enters the sums of a formula.
enum class Role : std::uint8_t {
  /// In any way: only rows that agree in it can be merged.
  Key,
  /// Given the keys, the sums are a polynomial of degree two at most in the columns of these three roles. A
  /// linear one is multiplied by no other. A product of two pooled ones has the same coefficient for all
  /// keys of a stratum.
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
  /// The keys in which the rows of a stratum agree.
  std::vector<std::size_t> strata;
};

/// A role for each column, with few keys, and those with few values.
Roles find_roles(const ir::Function& function, const Rows& rows);

/// The same with all keys but the finest as strata, if more columns are then pooled: as where a key picks a
/// scale, or a branch of a hurdle model.
std::optional<Roles> with_strata(const ir::Function& function, const Rows& rows, Roles roles);

}  // namespace jrjc::rows
