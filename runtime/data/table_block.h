#pragma once

// Where in a table the numbers of a variable are.

#include <array>
#include <cstddef>
#include <string>
#include <vector>

#include "runtime/data/table.h"

namespace jrjc {

/// The cells of a table from a row to its end, within a range of columns.
struct Block {
  std::size_t first_row = 0;
  std::size_t first_column = 0;
  std::size_t columns = 0;
  /// Of a matrix: whether the column before it names its rows, and the row before it its columns.
  bool has_row_names = false;
  bool has_header = false;
};

/// All but titles, a header, row names and margins. Throws InputError if the rows differ in length.
Block find_matrix(const Table& table);

/// Throws InputError unless exactly one column is headed `header`, and every row lines up with that header.
Block find_column(const Table& table, const std::string& header);

/// As `BoundValue::labels`.
std::array<std::vector<std::string>, 2> labels_of(const Table& table, const Block& block);

}  // namespace jrjc
