#include "runtime/data/table_value.h"

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "jrjc/error.h"
#include "runtime/data/table_block.h"

namespace jrjc {
namespace {

using Row = Table::Row;

/// What the ambiguous numbers of a block are multiplied by: 1 if their mark is the decimal one, 1000 if it
/// separates thousands, and 0 if that is in doubt.
struct Scales {
  double point = 0;
  double comma = 0;
};

/// Only the block's own cells settle it. Another column's may be dates or codes, and can only raise a doubt.
Scales scales_of(const Table& table, const Block& block) {
  unsigned kinds = 0;
  for (const Row& row : table.rows_from(block.first_row)) {
    for (std::size_t column = block.first_column; column < block.first_column + block.columns; ++column)
      kinds |= 1U << static_cast<unsigned>(table.kind(row, column));
  }
  const auto has = [&](Cell kind) { return (kinds >> static_cast<unsigned>(kind) & 1U) != 0; };
  const bool shows_point = has(Cell::DecimalPoint) || has(Cell::ThousandsComma);
  const bool shows_comma = has(Cell::DecimalComma) || has(Cell::ThousandsPoint);
  const auto scale = [&](char mark, bool is_decimal, bool other_is_decimal, bool groups) {
    if (is_decimal && !other_is_decimal) return 1;
    if (groups && !is_decimal) return 1000;
    if (const char said = table.options().decimal_mark; said != 0) return said == mark ? 1 : 1000;
    return mark == '.' && !table.may_have_decimal_commas() ? 1 : 0;
  };
  return {static_cast<double>(scale('.', shows_point, shows_comma, has(Cell::ThousandsPoint))),
          static_cast<double>(scale(',', shows_comma, shows_point, has(Cell::ThousandsComma)))};
}

[[noreturn]] void refuse_cell(const Table& table, const Row& row, std::size_t column,
                              const std::string& what) {
  const std::string text = quoted_text(table.text(row, column));
  const Cell kind = table.kind(row, column);
  std::string reason = text + ", which is not a number; write it without units or spaces";
  if (table.column_is(table.rows().size() / 2, column, Cell::Text))
    reason = text + ", which is not a number; a model cannot read a column of text";
  if (kind == Cell::Empty || kind == Cell::Missing) {
    reason = (kind == Cell::Empty ? "empty" : text) + "; a model cannot read a missing value";
  } else if (table.is_numeric(row, column)) {
    const bool is_point = kind == Cell::AmbiguousPoint;
    const double value = table.value(row, column);
    reason = fmt::format(
        "{}, which is {} if the {} is a decimal mark and {} if it separates thousands; say which mark is "
        "the decimal one, with --decimal point or --decimal comma",
        text, value, is_point ? "point" : "comma", std::round(1000 * value));
  }
  throw InputError(fmt::format("{}: {} (row {}, column {}) is {}", table.place(row, column), what, row.line,
                               column + 1, reason));
}

/// What might explain why `block` has not the shape that was asked for.
std::string remarks(const Table& table, const Block& block, const DataRequest& request) {
  if (table.rows().empty()) return "; the file is empty";
  if (block.first_row == table.rows().size()) {
    const Row& last = table.rows().back();
    return fmt::format("; no row has numbers, and the last starts with {}", quoted_text(table.text(last, 0)));
  }
  const Row& first = table.rows()[block.first_row];
  const std::size_t rows = table.rows().size() - block.first_row;
  const auto wanted_rows = static_cast<std::size_t>(request.shape.empty() ? 1 : request.shape[0]);
  std::string text = fmt::format(" from line {}", first.line);
  if (block.has_row_names) text += ", besides a column of row names";
  const auto blank = std::ranges::upper_bound(
      table.blank_lines(), block.first_row > 0 ? table.rows()[block.first_row - 1].line : 0);
  if (rows < wanted_rows && blank != table.blank_lines().end()) {
    text += fmt::format("; row {}, column {} is empty, and a model cannot read a missing value", *blank,
                        block.first_column + 1);
  } else if (rows < wanted_rows && table.last_comment() > first.line) {
    text += fmt::format("; line {} starts with # and is a comment, unless that cell is put in quotes",
                        table.last_comment());
  } else if (rows == wanted_rows + 1) {
    text +=
        "; if the first row is a header, give it names that are not numbers, and remove any row of totals";
  } else if (rows == wanted_rows && rows * block.columns > request.size()) {
    text += block.has_header || block.first_row == 0
                ? "; remove any column of identifiers"
                : "; if the first column holds row names that the header leaves out, give --row-names";
    if (table.may_have_split_numbers())
      text += ". With decimal commas, separate cells by semicolons; one column needs only --decimal comma";
  }
  return text;
}

bool fits(std::size_t rows, std::size_t columns, const DataRequest& request) {
  if (rows * columns != request.size()) return false;
  if (request.size() == 0 || request.shape.empty()) return true;
  if (request.shape.size() == 1) return rows == 1 || columns == 1;
  return request.shape.size() == 2 && static_cast<std::size_t>(request.shape[0]) == rows;
}

void read_block(const Table& table, const Block& block, const Scales& scales, const DataRequest& request) {
  const std::size_t rows = table.rows().size() - block.first_row;
  const bool fitting = fits(rows, block.columns, request);
  std::size_t index = 0;
  // A bad cell says more than the wrong shape that it may have caused.
  for (const Row& row : table.rows_from(block.first_row)) {
    for (std::size_t column = block.first_column; column < block.first_column + block.columns; ++column) {
      const Cell kind = table.kind(row, column);
      const double scale = kind == Cell::AmbiguousPoint   ? scales.point
                           : kind == Cell::AmbiguousComma ? scales.comma
                                                          : 1;
      if (!is_numeric(kind) || scale == 0) {
        refuse_cell(table, row, column, fitting ? request.element(index) : "a value of " + request.name);
      }
      const double value =
          scale == 1 ? table.value(row, column) : std::round(scale * table.value(row, column));
      if (fitting && !request.store(index, value))
        request.refuse_value(table.place(row, column), index, value);
      ++index;
    }
  }
  if (!fitting) {
    request.refuse_shape(table.origin(), fmt::format("{} rows of {} {}{}", rows, block.columns,
                                                     block.columns == 1 ? "column" : "columns",
                                                     remarks(table, block, request)));
  }
}

class TableValue : public BoundValue {
 public:
  TableValue(std::istream& input, const std::string& origin, const std::string& header,
             const TableOptions& options)
      : BoundValue(origin),
        table_(input, origin, header, options),
        block_(header.empty() ? find_matrix(table_) : find_column(table_, header)),
        scales_(scales_of(table_, block_)) {}

  [[nodiscard]] std::array<std::vector<std::string>, 2> labels() const override {
    return labels_of(table_, block_);
  }

  void read(std::string_view /*slots*/, const DataRequest& request) const override {
    read_block(table_, block_, scales_, request);
  }

 private:
  Table table_;
  Block block_;
  Scales scales_;
};

}  // namespace

std::shared_ptr<const BoundValue> read_table(std::istream& input, const std::string& origin,
                                             const TableOptions& options) {
  return std::make_shared<TableValue>(input, origin, "", options);
}

std::shared_ptr<const BoundValue> read_column(std::istream& input, const std::string& origin,
                                              const std::string& header, const TableOptions& options) {
  if (header.empty()) throw InputError(fmt::format("{}: the header of the column to read is empty", origin));
  return std::make_shared<TableValue>(input, origin, header, options);
}

}  // namespace jrjc
