#include "runtime/data/table_block.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <optional>
#include <ranges>

#include "jrjc/error.h"
#include "runtime/data/bound_value.h"

namespace jrjc {
namespace {

using Row = Table::Row;

auto columns_of(const Row& row) { return std::views::iota(std::size_t{0}, std::size_t{row.width}); }

std::size_t widest_row(const Table& table, std::size_t first_row) {
  std::size_t width = 0;
  for (const Row& row : table.rows_from(first_row)) width = std::max<std::size_t>(width, row.width);
  return width;
}

/// Whether the first column is known to be the one that the header before `first_row` leaves unnamed. R puts
/// row names in quotes, and numbers in none; when it prints a table, it leaves the space above them blank.
bool has_unnamed_row_names(const Table& table, std::size_t first_row) {
  if (table.options().row_names) return true;
  const Row& names = table.rows()[first_row - 1];
  const auto body = table.rows_from(first_row);
  if (!table.may_have_split_numbers() && names.starts_quoted &&
      std::ranges::all_of(body, [](const Row& row) { return row.starts_quoted && !row.quotes_later_number; }))
    return true;
  return std::ranges::all_of(
      body, [&](const Row& row) { return row.indent + table.text(row, 0).size() < names.indent; });
}

/// Whether the first column counts the rows from 0 or 1.
bool starts_with_row_numbers(const Table& table, std::size_t first_row) {
  if (table.may_have_split_numbers()) return false;
  double next = table.value(table.rows()[first_row], 0);
  return (next == 0 || next == 1) && std::ranges::all_of(table.rows_from(first_row), [&](const Row& row) {
           return table.is_numeric(row, 0) && table.value(row, 0) == next++;
         });
}

[[noreturn]] void refuse_row(const Table& table, const Row& row, std::size_t cells, const Row& model,
                             std::size_t expected, std::string advice = "") {
  if (table.may_have_split_numbers() && cells > expected) {
    advice +=
        "; with decimal commas, separate the cells by semicolons; with none, and no thousands separators, "
        "give --decimal point";
  } else if (table.delimiter() == ' ') {
    advice += "; between spaces, put text that has a space in quotes, and leave no cell empty";
  }
  throw InputError(fmt::format("{}: this row has {} cell{}, but line {} has {}{}",
                               table.place(row, std::min(cells, expected)), cells, cells == 1 ? "" : "s",
                               model.line, expected, advice));
}

/// Whether a row of a matrix's file comes before its numbers.
bool is_heading(const Table& table, const Row& row) {
  const auto has = [&](auto test) { return std::ranges::any_of(columns_of(row), test); };
  const bool has_text = has([&](std::size_t column) { return table.kind(row, column) == Cell::Text; });
  const bool has_number = has([&](std::size_t column) { return table.is_numeric(row, column); });
  if (has_text && !has_number) return true;
  // A title may have a comma before a number.
  const Row& last = table.rows().back();
  if (table.kind(row, 0) == Cell::Text && row.width < last.width) return true;
  // Between spaces, each word of a title is a cell.
  if (table.delimiter() == ' ' && row.width > 1 && table.kind(row, 0) == Cell::Text &&
      (row.width > last.width || table.is_numeric(last, 0)))
    return true;
  // pandas numbers unnamed columns from 0, after an empty corner.
  return table.kind(row, 0) == Cell::Empty && table.kind(last, 0) != Cell::Empty &&
         std::ranges::all_of(columns_of(row) | std::views::drop(1), [&](std::size_t column) {
           return table.is_numeric(row, column) &&
                  table.value(row, column) == static_cast<double>(column - 1);
         });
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

/// The header may be written as a comment.
std::string_view uncommented(std::string_view name) {
  return name.size() > 1 && name[0] == '#' ? trimmed(name.substr(1)) : name;
}

/// The columns of `row` named `header`: in the same case if there are any, and otherwise in any case.
std::vector<std::size_t> columns_named(const Table& table, const Row& row, const std::string& header) {
  std::vector<std::size_t> same;
  std::vector<std::size_t> alike;
  for (const std::size_t column : columns_of(row)) {
    if (table.is_numeric(row, column) && !parse_number(header)) continue;
    const std::string name = table.text(row, column);
    const bool is_same = name == header || (column == 0 && uncommented(name) == header);
    if (is_same || equal_ignoring_case(name, header) ||
        (column == 0 && equal_ignoring_case(uncommented(name), uncommented(header))))
      (is_same ? same : alike).push_back(column);
  }
  return same.empty() ? alike : same;
}

/// Refuses a row in which a delimiter inside a cell, or a cell left out, could have moved the values.
void require_aligned_rows(const Table& table, std::size_t first_row) {
  const Row& names = table.rows()[first_row - 1];
  const auto body = table.rows_from(first_row);
  // An empty cell after the last is a stray delimiter, unless it is the last column's, pushed along.
  const bool last_may_be_empty =
      table.may_have_split_numbers() ||
      std::ranges::any_of(body, [&](const Row& row) { return row.width < names.width; });
  for (const Row& row : body) {
    if (row.cells < names.width) refuse_row(table, row, row.cells, names, names.width);
    if (row.width > names.width &&
        (row.cells > names.cells || (table.may_have_split_numbers() && table.is_numeric(row, names.width))))
      refuse_row(table, row, row.width, names, names.width);
    if (row.cells > names.cells && row.width == names.width && last_may_be_empty)
      refuse_row(table, row, row.cells, names, names.cells);
  }
}

}  // namespace

Block find_matrix(const Table& table) {
  const auto& rows = table.rows();
  Block block;
  while (block.first_row < rows.size() && is_heading(table, rows[block.first_row])) ++block.first_row;
  if (block.first_row == rows.size()) return block;

  std::size_t width = widest_row(table, block.first_row);
  const Row& first = rows[block.first_row];
  for (const Row& row : table.rows_from(block.first_row)) {
    if (row.width > first.cells) refuse_row(table, row, row.width, first, first.cells);
  }
  // An empty column at either side is a margin, unless the header names it.
  const Row* names = block.first_row > 0 ? &rows[block.first_row - 1] : nullptr;
  block.has_header = names != nullptr && names->width >= width && names->width <= first.cells;
  if (block.has_header) width = names->width;
  while (table.column_is(block.first_row, block.first_column, Cell::Empty) &&
         (!block.has_header || table.kind(*names, block.first_column) == Cell::Empty)) {
    ++block.first_column;
  }

  block.has_row_names = table.column_is(block.first_row, block.first_column, Cell::Text);
  if (names != nullptr && block.first_column == 0 && width > 1) {
    // R leaves the name of its row names empty or out. One name over two columns could be a title.
    const bool empty_corner = table.kind(*names, 0) == Cell::Empty && names->width == width;
    const bool one_short =
        names->cells + 1 == width &&
        (has_unnamed_row_names(table, block.first_row) ||
         (width > 2 && (block.has_row_names || starts_with_row_numbers(table, block.first_row))));
    block.has_row_names = block.has_row_names || empty_corner || one_short;
    block.has_header = block.has_header || one_short;
  }
  if (block.has_row_names) ++block.first_column;
  block.columns = width - block.first_column;
  return block;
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
    throw InputError(fmt::format("{}: columns {} and {} are both headed {}", table.place(names, columns[1]),
                                 columns[0] + 1, columns[1] + 1, quoted_text(header)));
  }

  Block block{.first_row = *found + 1, .first_column = columns[0], .columns = 1};
  const auto body = table.rows_from(block.first_row);
  const bool one_short = !body.empty() && std::ranges::all_of(body, [&](const Row& row) {
    return row.cells == names.cells + 1;
  });
  const bool fills_last = one_short && widest_row(table, block.first_row) > names.cells;
  if (fills_last && has_unnamed_row_names(table, block.first_row)) {
    ++block.first_column;
  } else if (fills_last) {
    refuse_row(table, body.front(), body.front().cells, names, names.cells,
               "; if the first column holds row names, give --row-names, and otherwise name every column");
  } else {
    require_aligned_rows(table, block.first_row);
  }
  return block;
}

std::array<std::vector<std::string>, 2> labels_of(const Table& table, const Block& block) {
  std::array<std::vector<std::string>, 2> labels;
  if (block.has_row_names && table.column_is(block.first_row, block.first_column - 1, Cell::Text)) {
    for (const Row& row : table.rows_from(block.first_row))
      labels[0].push_back(table.text(row, block.first_column - 1));
  }
  if (block.has_header) {
    const Row& names = table.rows()[block.first_row - 1];
    const std::size_t first = block.first_column - (names.cells < block.first_column + block.columns ? 1 : 0);
    for (std::size_t column = first; column < first + block.columns; ++column)
      labels[1].emplace_back(uncommented(table.text(names, column)));
  }
  return labels;
}

}  // namespace jrjc
