#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <istream>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "runtime/data/cell.h"
#include "runtime/data/table_options.h"

namespace jrjc {

class CellReader;

/// A table's titles and header must be among this many of its first rows.
inline constexpr std::size_t max_heading_rows = 100;
inline constexpr std::size_t max_cell_bytes = 1 << 20;

/// The cells of a delimited text file, without its blank rows and comments. Numbers are converted as they are
/// read.
class Table {
 public:
  struct Row {
    std::size_t first_cell = 0;
    std::size_t line = 0;
    std::uint32_t cells = 0;
    /// Without the empty cells at its end.
    std::uint32_t width = 0;
    /// The blanks before its first cell, where cells are between spaces.
    std::uint32_t indent = 0;
    bool starts_quoted = false;
    bool quotes_later_number = false;
  };

  /// `header` is the one by which the table is to be read, or empty. Throws InputError if it is not such
  /// text.
  Table(std::istream& input, std::string origin, std::string_view header, const TableOptions& options);

  [[nodiscard]] const std::string& origin() const { return origin_; }
  [[nodiscard]] const TableOptions& options() const { return options_; }
  /// As in Dialect.
  [[nodiscard]] char delimiter() const { return delimiter_; }
  /// Whether decimal commas that lack quotes could have split numbers in two.
  [[nodiscard]] bool may_have_split_numbers() const {
    return delimiter_ == ',' && !has_decimal_point_ && options_.decimal_mark != '.';
  }
  /// Whether anything in it suggests the convention in which `1.234` is a whole number.
  [[nodiscard]] bool may_have_decimal_commas() const { return may_have_decimal_commas_; }

  [[nodiscard]] const std::deque<Row>& rows() const { return rows_; }
  [[nodiscard]] std::ranges::subrange<std::deque<Row>::const_iterator> rows_from(std::size_t first) const {
    return {rows_.begin() + static_cast<std::ptrdiff_t>(first), rows_.end()};
  }
  /// The lines of the rows that were left out for being blank.
  [[nodiscard]] const std::vector<std::size_t>& blank_lines() const { return blank_lines_; }
  /// The line of the last comment, or 0.
  [[nodiscard]] std::size_t last_comment() const { return last_comment_; }

  /// Past the end of a row, cells are empty.
  [[nodiscard]] Cell kind(const Row& row, std::size_t column) const {
    return column < row.cells ? kinds_[row.first_cell + column] : Cell::Empty;
  }
  [[nodiscard]] bool is_numeric(const Row& row, std::size_t column) const {
    return jrjc::is_numeric(kind(row, column));
  }
  [[nodiscard]] bool column_is(std::size_t first_row, std::size_t column, Cell wanted) const;
  /// As in CellContent.
  [[nodiscard]] double value(const Row& row, std::size_t column) const {
    return values_[row.first_cell + column];
  }
  /// Without surrounding spaces. A number is spelled in its shortest form.
  [[nodiscard]] std::string text(const Row& row, std::size_t column) const;
  /// `file:line:column`.
  [[nodiscard]] std::string place(const Row& row, std::size_t column) const;

 private:
  void read(CellReader& reader, char byte);
  void add_cell(const CellReader& reader);
  void end_row();
  /// Makes a row of the comment that names the columns, as NumPy writes it, if no row does.
  void restore_header(std::string_view header);

  std::string origin_;
  TableOptions options_;
  char delimiter_ = ',';
  std::deque<Row> rows_;
  std::vector<std::size_t> blank_lines_;
  /// The last few before the first row, each with its line.
  std::deque<std::pair<std::size_t, std::string>> leading_comments_;
  std::size_t last_comment_ = 0;
  std::deque<Cell> kinds_;
  std::deque<double> values_;
  /// For each cell that is not numeric or empty, its index and where its text ends in `texts_`.
  std::vector<std::pair<std::size_t, std::size_t>> text_ends_;
  std::string texts_;
  /// Whether some number has a point that cannot separate thousands.
  bool has_decimal_point_ = false;
  bool may_have_decimal_commas_ = false;

  Row open_row_{.line = 1};
  std::size_t line_ = 1;
};

}  // namespace jrjc
