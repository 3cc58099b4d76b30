#include "runtime/data/table_value.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <array>
#include <optional>
#include <ranges>
#include <vector>

#include "jrjc/error.h"
#include "runtime/data/delimiter.h"
#include "runtime/data/table.h"

namespace jrjc {
namespace {

using Cell = Table::Cell;
using Row = Table::Row;

/// The cells of a table from a row to its end, within a range of columns.
struct Block {
  std::size_t first_row = 0;
  std::size_t first_column = 0;
  std::size_t columns = 0;
  bool has_row_names = false;
  /// Whether the row before it names its columns.
  bool has_header = false;
};

auto rows_from(const Table& table, std::size_t first) { return table.rows() | std::views::drop(first); }
auto columns_of(const Row& row) { return std::views::iota(std::size_t{0}, row.width); }

std::string place_of(const Table& table, const Row& row, std::size_t column) {
  return fmt::format("{}:{}:{}", table.origin(), row.line, column + 1);
}

bool column_is(const Table& table, std::size_t first_row, std::size_t column, Cell kind) {
  return std::ranges::all_of(rows_from(table, first_row),
                             [&](const Row& row) { return table.kind(row, column) == kind; });
}

/// Whether the first column is text, or counts the rows from 0 or 1.
bool starts_with_row_names(const Table& table, std::size_t first_row) {
  if (column_is(table, first_row, 0, Cell::Text)) return true;
  if (table.may_have_split_numbers()) return false;
  double next = table.value(table.rows()[first_row], 0);
  return (next == 0 || next == 1) && std::ranges::all_of(rows_from(table, first_row), [&](const Row& row) {
           return table.is_numeric(row, 0) && table.value(row, 0) == next++;
         });
}

std::size_t widest_row(const Table& table, std::size_t first_row) {
  std::size_t width = 0;
  for (const Row& row : rows_from(table, first_row)) width = std::max(width, row.width);
  return width;
}

[[noreturn]] void refuse_row(const Table& table, const Row& row, std::size_t expected, const Row& model) {
  const bool may_be_split = table.may_have_split_numbers() && row.width > expected;
  throw InputError(fmt::format(
      "{}: this row has {} cell{}, but line {} has {}{}", place_of(table, row, std::min(row.cells, expected)),
      row.width, row.width == 1 ? "" : "s", model.line, expected,
      may_be_split
          ? "; with decimal commas, separate the cells by semicolons, and write no thousands separators"
          : ""));
}

[[noreturn]] void refuse_cell(const Table& table, const Row& row, std::size_t column,
                              const std::string& what) {
  const std::string text = quoted_text(table.text(row, column));
  const Cell kind = table.kind(row, column);
  std::string reason = text + ", which is not a number; write it without units or thousands separators";
  if (column_is(table, table.rows().size() / 2, column, Cell::Text))
    reason = text + ", which is not a number; a model cannot read a column of text";
  if (kind == Cell::Empty || kind == Cell::Missing) {
    reason = (kind == Cell::Empty ? "empty" : text) + "; a model cannot read a missing value";
  } else if (table.is_numeric(row, column)) {
    reason = text +
             ", which could have a decimal mark or a thousands separator; write the table with commas "
             "between cells, decimal points and no thousands separators";
  }
  throw InputError(fmt::format("{}: {} (row {}, column {}) is {}", place_of(table, row, column), what,
                               row.line, column + 1, reason));
}

/// What might explain why `block` has not the shape that was asked for.
std::string remarks(const Table& table, const Block& block, const DataRequest& request) {
  if (table.rows().empty()) return "; the file is empty";
  if (block.first_row == table.rows().size()) {
    const Row& last = table.rows().back();
    return fmt::format(
        "; no row has numbers, and the last starts with {}{}", quoted_text(table.text(last, 0)),
        last.width > 1 ? "" : ". Commas, tabs, semicolons or bars separate cells; spaces do not");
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
  } else if (rows == wanted_rows + 1) {
    text +=
        "; if the first row is a header, give it names that are not numbers, and remove any row of totals";
  } else if (rows == wanted_rows && table.may_have_split_numbers() && rows * block.columns > request.size()) {
    text +=
        "; remove any column of identifiers, and separate cells by semicolons if they have decimal commas";
  }
  return text;
}

bool fits(std::size_t rows, std::size_t columns, const DataRequest& request) {
  if (rows * columns != request.size()) return false;
  if (request.size() == 0 || request.shape.empty()) return true;
  if (request.shape.size() == 1) return rows == 1 || columns == 1;
  return request.shape.size() == 2 && static_cast<std::size_t>(request.shape[0]) == rows;
}

void read_block(const Table& table, const Block& block, const DataRequest& request) {
  const std::size_t rows = table.rows().size() - block.first_row;
  const bool fitting = fits(rows, block.columns, request);
  std::size_t index = 0;
  // A bad cell says more than the wrong shape that it may have caused.
  for (const Row& row : rows_from(table, block.first_row)) {
    for (std::size_t column = block.first_column; column < block.first_column + block.columns; ++column) {
      if (!table.is_certain(table.kind(row, column))) {
        refuse_cell(table, row, column, fitting ? request.element(index) : "a value of " + request.name);
      }
      if (fitting && !request.store(index, table.value(row, column))) {
        request.refuse_value(place_of(table, row, column), index, table.value(row, column));
      }
      ++index;
    }
  }
  if (!fitting) {
    request.refuse_shape(table.origin(), fmt::format("{} rows of {} {}{}", rows, block.columns,
                                                     block.columns == 1 ? "column" : "columns",
                                                     remarks(table, block, request)));
  }
}

/// Whether a row of a matrix's file comes before its numbers.
bool is_heading(const Table& table, const Row& row) {
  const auto has = [&](auto test) { return std::ranges::any_of(columns_of(row), test); };
  const bool has_text = has([&](std::size_t column) { return table.kind(row, column) == Cell::Text; });
  const bool has_number = has([&](std::size_t column) { return table.is_numeric(row, column); });
  if (has_text && !has_number) return true;
  // A title may have a comma before a number.
  if (table.kind(row, 0) == Cell::Text && row.width < table.rows().back().width) return true;
  // pandas numbers unnamed columns from 0, after an empty corner.
  return table.kind(row, 0) == Cell::Empty && table.kind(table.rows().back(), 0) != Cell::Empty &&
         std::ranges::all_of(columns_of(row) | std::views::drop(1), [&](std::size_t column) {
           return table.is_numeric(row, column) &&
                  table.value(row, column) == static_cast<double>(column - 1);
         });
}

Block find_matrix(const Table& table) {
  const auto& rows = table.rows();
  Block block;
  while (block.first_row < rows.size() && is_heading(table, rows[block.first_row])) ++block.first_row;
  if (block.first_row == rows.size()) return block;

  std::size_t width = widest_row(table, block.first_row);
  const Row& first = rows[block.first_row];
  for (const Row& row : rows_from(table, block.first_row)) {
    if (row.width > first.cells) refuse_row(table, row, first.cells, first);
  }
  // An empty column at either side is a margin, unless the header names it.
  const Row* names = block.first_row > 0 ? &rows[block.first_row - 1] : nullptr;
  block.has_header = names != nullptr && names->width >= width && names->width <= first.cells;
  if (block.has_header) width = names->width;
  while (column_is(table, block.first_row, block.first_column, Cell::Empty) &&
         (!block.has_header || table.kind(*names, block.first_column) == Cell::Empty)) {
    ++block.first_column;
  }

  block.has_row_names = column_is(table, block.first_row, block.first_column, Cell::Text);
  if (names != nullptr && block.first_column == 0 && width > 1) {
    // R leaves the name of its row names empty or out. One name over two columns could be a title.
    const bool empty_corner = table.kind(*names, 0) == Cell::Empty && names->width == width;
    const bool one_short =
        names->cells + 1 == width && width > 2 && starts_with_row_names(table, block.first_row);
    block.has_row_names = block.has_row_names || empty_corner || one_short;
    block.has_header = block.has_header || one_short;
  }
  if (block.has_row_names) ++block.first_column;
  block.columns = width - block.first_column;
  return block;
}

[[noreturn]] void refuse_header(const Table& table, const std::string& header) {
  const auto leading = table.rows() | std::views::take(max_heading_rows);
  if (leading.empty()) throw InputError(fmt::format("{}: the file is empty", table.origin()));
  const Row& widest = *std::ranges::max_element(leading, {}, &Row::width);
  std::vector<std::string> names;
  for (const std::size_t column : columns_of(widest) | std::views::take(20)) {
    names.push_back(quoted_text(table.text(widest, column)));
  }
  throw InputError(fmt::format("{}: no column is headed {}; line {} has {}{}", table.origin(),
                               quoted_text(header), widest.line, fmt::join(names, ", "),
                               widest.width > names.size() ? ", ..." : ""));
}

/// The columns of `row` named `header`: in the same case if there are any, and otherwise in any case.
std::vector<std::size_t> columns_named(const Table& table, const Row& row, const std::string& header) {
  std::vector<std::size_t> same;
  std::vector<std::size_t> alike;
  for (const std::size_t column : columns_of(row)) {
    if (table.is_numeric(row, column) && !parse_number(header)) continue;
    const std::string name = table.text(row, column);
    if (equal_ignoring_case(name, header)) (name == header ? same : alike).push_back(column);
  }
  return same.empty() ? alike : same;
}

Block find_column(const Table& table, const std::string& header) {
  const auto& rows = table.rows();
  std::optional<std::size_t> found;
  for (std::size_t index = 0; index < std::min(rows.size(), max_heading_rows); ++index) {
    // A title may repeat the name, so the search goes on until the numbers start.
    const Row& row = rows[index];
    if (found &&
        std::ranges::any_of(columns_of(row), [&](std::size_t c) { return table.is_numeric(row, c); }))
      break;
    if (!columns_named(table, row, header).empty()) found = index;
  }
  if (!found) refuse_header(table, header);
  const Row& names = rows[*found];
  const std::vector<std::size_t> columns = columns_named(table, names, header);
  if (columns.size() > 1) {
    throw InputError(fmt::format("{}: columns {} and {} are both headed {}",
                                 place_of(table, names, columns[1]), columns[0] + 1, columns[1] + 1,
                                 quoted_text(header)));
  }

  Block block{.first_row = *found + 1, .first_column = columns[0], .columns = 1};
  const auto body = rows_from(table, block.first_row);
  const bool shifted =
      !body.empty() && widest_row(table, block.first_row) == names.cells + 1 &&
      std::ranges::all_of(body, [&](const Row& row) { return row.cells == names.cells + 1; }) &&
      starts_with_row_names(table, block.first_row);
  if (shifted) {
    ++block.first_column;
    return block;
  }
  for (const Row& row : body) {
    if (row.width > names.cells || row.cells < names.width) refuse_row(table, row, names.width, names);
  }
  return block;
}

class TableValue : public BoundValue {
 public:
  TableValue(std::istream& input, const std::string& origin, const std::string& header)
      : BoundValue(origin),
        table_(input, origin, header),
        block_(header.empty() ? find_matrix(table_) : find_column(table_, header)) {}

  [[nodiscard]] std::vector<std::string> column_names() const override {
    std::vector<std::string> names;
    if (!block_.has_header) return names;
    const Row& header = table_.rows()[block_.first_row - 1];
    for (const std::size_t column : columns_of(header)) names.push_back(table_.text(header, column));
    return names;
  }

  void read(std::string_view /*slots*/, const DataRequest& request) const override {
    read_block(table_, block_, request);
  }

 private:
  Table table_;
  Block block_;
};

}  // namespace

std::shared_ptr<const BoundValue> read_table(std::istream& input, const std::string& origin) {
  return std::make_shared<TableValue>(input, origin, "");
}

std::shared_ptr<const BoundValue> read_column(std::istream& input, const std::string& origin,
                                              const std::string& header) {
  if (header.empty()) throw InputError(fmt::format("{}: the header of the column to read is empty", origin));
  return std::make_shared<TableValue>(input, origin, header);
}

}  // namespace jrjc
