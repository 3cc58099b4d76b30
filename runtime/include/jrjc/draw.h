#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "jrjc/export.h"

namespace jrjc {

enum class ValueKind : std::uint8_t { Parameter, Transformed, Generated };

/// `parameter`, `transformed` or `generated`.
JRJC_API std::string_view to_string(ValueKind kind);

/// One scalar of a draw.
struct Column {
  /// `sigma`, `theta[2]`, `L[2,1]`.
  std::string name;
  ValueKind kind = ValueKind::Parameter;

  bool operator==(const Column&) const = default;
};

/// What the draws of one model have in common.
struct DrawLayout {
  std::int64_t model_id = 0;
  /// No two models of a space have the same name.
  std::string model_name;
  std::vector<Column> columns;
  /// Which model it is: a listed one's position, a count family's size, or the positions of a subset's
  /// candidates, ascending. Positions count from 0.
  std::vector<std::size_t> key;
};

/// A view of one kept draw, valid during the call that it is passed to.
struct Draw {
  /// Both count from 1.
  int chain = 1;
  std::int64_t number = 1;
  const DrawLayout* layout = nullptr;
  /// Constrained, one for each column.
  std::span<const double> values;
  /// The log density plus the log prior probability of the model.
  double log_joint = 0;
};

}  // namespace jrjc
