#pragma once

// All that jumps know of the declared types. The transforms are the library's, written again since births and
// slices change a vector too often to go through a compiled model; a test holds the two together.

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "compiler/syntax/type.h"
#include "runtime/model/model.h"

namespace jrjc {

/// Which entries of one vector or matrix follow from the others.
enum class Tie : std::uint8_t { None, ColumnSum, RowSum, Symmetric, UnitDiagonal, Triangular, UnitRows };

/// What the entries along an axis are, and so how its unconstrained coordinates give them.
enum class Entries : std::uint8_t {
  /// The coordinates themselves.
  Plain,
  /// The weights of a simplex.
  Weights,
  /// Ascending values, or the logs of ascending positive ones.
  Ascending,
  AscendingLogs,
  /// Values that sum to zero.
  Centred,
  /// Coordinates that mean something only where they are.
  Opaque,
};

struct Constraint {
  std::string_view type;
  /// What holds the values without their constraint.
  BaseType plain;
  Tie tie = Tie::None;
  /// Along the last axis.
  Entries entries = Entries::Opaque;
};

/// Null for a type that jumps can only copy whole.
const Constraint* find_constraint(std::string_view type);
/// Null for a slot of a tuple too.
const Constraint* constraint_of(const Variable& variable);
Entries entries_of(const Variable& variable);

/// These two return the log Jacobian of the entries in the coordinates. `encode` returns NaN for entries that
/// break their constraint.
double decode(Entries kind, std::span<const double> coordinates, std::vector<double>& entries);
double encode(Entries kind, std::span<const double> entries, std::vector<double>& coordinates);

}  // namespace jrjc
