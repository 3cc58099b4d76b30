#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <istream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace jrjc {

/// A table's titles and header must be among this many of its first rows.
inline constexpr std::size_t max_heading_rows = 100;
inline constexpr std::size_t max_cell_bytes = 1 << 20;

/// The cells of a delimited text file, without its blank rows. Numbers are converted as they are read.
class Table {
 public:
  enum class Cell : std::uint8_t {
    Empty,
    /// `NA` and the like.
    Missing,
    Text,
    Number,
    /// Like `1.234` and `1,234`, in which the mark could separate thousands.
    GroupedByPoint,
    GroupedByComma,
  };

  struct Row {
    std::size_t first_cell;
    std::size_t cells;
    /// Without the empty cells at its end.
    std::size_t width;
    std::size_t line;
  };

  /// Reads cells separated by tabs, semicolons, bars or commas. If the table is to be read by a `header`, the
  /// commas under a header of one name may be decimal commas. Throws InputError if it is not such text.
  Table(std::istream& input, std::string origin, std::string_view header);

  [[nodiscard]] const std::string& origin() const { return origin_; }
  /// Whether decimal commas that lack quotes could have split numbers in two.
  [[nodiscard]] bool may_have_split_numbers() const { return delimiter_ == ',' && !has_decimal_point_; }
  [[nodiscard]] const std::deque<Row>& rows() const { return rows_; }
  /// The lines of the rows that were left out for being blank.
  [[nodiscard]] const std::vector<std::size_t>& blank_lines() const { return blank_lines_; }

  /// Past the end of a row, cells are empty.
  [[nodiscard]] Cell kind(const Row& row, std::size_t column) const;
  [[nodiscard]] bool is_numeric(const Row& row, std::size_t column) const {
    return kind(row, column) >= Cell::Number;
  }
  /// Of a numeric cell, taking any mark as the decimal one.
  [[nodiscard]] double value(const Row& row, std::size_t column) const {
    return values_[row.first_cell + column];
  }
  /// Whether the table leaves no doubt that `value` is what a cell of this kind means.
  [[nodiscard]] bool is_certain(Cell kind) const;
  /// Without surrounding spaces. A number is spelled in its shortest form.
  [[nodiscard]] std::string text(const Row& row, std::size_t column) const;

 private:
  void add_cell(std::string_view text);
  void end_row();
  Cell classify(std::string_view text, double& value);

  std::string origin_;
  char delimiter_ = ',';
  std::deque<Row> rows_;
  std::vector<std::size_t> blank_lines_;
  std::deque<Cell> kinds_;
  std::deque<double> values_;
  /// For each cell that is not numeric or empty, its index and where its text ends in `texts_`.
  std::vector<std::pair<std::size_t, std::size_t>> text_ends_;
  std::string texts_;
  /// Whether some number has this mark where it cannot separate thousands.
  bool has_decimal_point_ = false;
  bool has_decimal_comma_ = false;

  Row open_row_{0, 0, 0, 1};
  std::size_t line_ = 1;
};

}  // namespace jrjc
