#pragma once

// What one cell of a table says by itself.

#include <cstdint>
#include <string_view>

namespace jrjc {

enum class Cell : std::uint8_t {
  Empty,
  /// `NA` and the like.
  Missing,
  Text,
  /// With neither a point nor a comma.
  Number,
  /// `0.5` and `0,5`, in which the mark cannot separate thousands.
  DecimalPoint,
  DecimalComma,
  /// `1,234.5` or `1,234,567`, and `1.234,5` or `1.234.567`, in which it must.
  ThousandsComma,
  ThousandsPoint,
  /// `1.234` and `1,234`, in which it may.
  AmbiguousPoint,
  AmbiguousComma,
};

constexpr bool is_numeric(Cell cell) { return cell >= Cell::Number; }

struct CellContent {
  Cell kind = Cell::Empty;
  /// Of a numeric cell. An ambiguous mark is taken as the decimal one.
  double value = 0;
};

/// `text` is trimmed.
CellContent classify(std::string_view text);

/// Whether a cell is written as it is where points separate thousands: an amount such as `12,50 €`, or a date
/// such as `31.12.2024` or `01.02`.
bool suggests_decimal_comma(std::string_view text);

/// Without spaces, tabs and no-break spaces at either end.
std::string_view trimmed(std::string_view text);

/// Whether two texts are equal but for the case of their ASCII letters.
bool equal_ignoring_case(std::string_view left, std::string_view right);

}  // namespace jrjc
