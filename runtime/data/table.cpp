#include "runtime/data/table.h"

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <cmath>

#include "jrjc/error.h"
#include "runtime/data/bound_value.h"
#include "runtime/data/cell_reader.h"
#include "runtime/data/delimiter.h"
#include "support/memory.h"

namespace jrjc {
namespace {

constexpr std::size_t chunk_bytes = 1 << 20;

std::string next_chunk(std::istream& input) {
  std::string chunk;
  for (std::array<char, 1 << 14> piece{}; input && chunk.size() < chunk_bytes;) {
    input.read(piece.data(), std::ssize(piece));
    chunk.append(piece.data(), static_cast<std::size_t>(input.gcount()));
  }
  return chunk;
}

/// Whether the mark at `mark` has one to three digits before it, the first not zero, and three after it.
bool could_group_thousands(std::string_view number, std::size_t mark) {
  const std::size_t first_digit = number.find_first_of("0123456789");
  return first_digit < mark && mark - first_digit <= 3 && number[first_digit] != '0' &&
         number.size() == mark + 4 && number.find_first_not_of("0123456789", mark + 1) == number.npos;
}

}  // namespace

Table::Table(std::istream& input, std::string origin, std::string_view header) : origin_(std::move(origin)) {
  std::string chunk = next_chunk(input);
  delimiter_ = find_delimiter(chunk, header);

  CellReader reader(delimiter_);
  const auto read = [&](char byte) {
    const CellReader::End end = reader.read(byte);
    if (end != CellReader::End::Nothing) add_cell(reader.cell());
    if (end == CellReader::End::Row) end_row();
  };
  const auto refuse = [&](const std::string& reason) {
    throw InputError(fmt::format("{}:{}:{}: {}", origin_, line_, open_row_.cells + 1, reason));
  };

  for (; !chunk.empty(); chunk = next_chunk(input)) {
    if (chunk.find('\0') != std::string::npos) refuse("this is not UTF-8 text; save the table as UTF-8 CSV");
    std::ranges::for_each(chunk, read);
    if (reader.cell().size() > max_cell_bytes) {
      refuse(
          fmt::format("a cell is longer than the limit of {} bytes; is a quote not closed?", max_cell_bytes));
    }
    if (kinds_.size() > max_numbers_in_file) {
      refuse(fmt::format("there are more than {} cells, which is the limit", max_numbers_in_file));
    }
    if (chunk.size() >= chunk_bytes && !has_spare_memory()) refuse("the table does not fit in memory");
  }
  if (input.bad()) refuse("reading failed");
  if (reader.is_in_quotes()) refuse("the quote that opens this cell is never closed");
  if (reader.is_in_row()) read('\n');
}

Table::Cell Table::classify(std::string_view text, double& value) {
  if (text.empty()) return Cell::Empty;
  const auto mark = static_cast<std::size_t>(
      std::ranges::find_if(text, [](char byte) { return byte == '.' || byte == ','; }) - text.begin());
  const bool has_comma = mark < text.size() && text[mark] == ',';
  const auto number = has_comma ? parse_number(std::string(text).replace(mark, 1, ".")) : parse_number(text);
  if (number && !std::isnan(*number)) {
    value = *number;
    if (mark == text.size()) return Cell::Number;
    if (could_group_thousands(text, mark)) return has_comma ? Cell::GroupedByComma : Cell::GroupedByPoint;
    (has_comma ? has_decimal_comma_ : has_decimal_point_) = true;
    return Cell::Number;
  }
  const auto is = [&](std::string_view word) { return equal_ignoring_case(text, word); };
  if (is("true") || is("false")) {
    value = is("true") ? 1 : 0;
    return Cell::Number;
  }
  constexpr std::array missing{"NA", "N/A", "#N/A", "NaN", "null", "None", ".", "-", "?"};
  return std::ranges::any_of(missing, is) ? Cell::Missing : Cell::Text;
}

void Table::add_cell(std::string_view text) {
  double value = 0;
  const std::string_view content = trimmed(text);
  const Cell cell = classify(content, value);
  if (cell == Cell::Text || cell == Cell::Missing) {
    texts_ += content;
    text_ends_.emplace_back(kinds_.size(), texts_.size());
    line_ += static_cast<std::size_t>(std::ranges::count(content, '\n'));
  }
  kinds_.push_back(cell);
  values_.push_back(value);
  ++open_row_.cells;
  if (cell != Cell::Empty) open_row_.width = open_row_.cells;
}

void Table::end_row() {
  if (open_row_.width > 0) {
    rows_.push_back(open_row_);
  } else {
    blank_lines_.push_back(open_row_.line);
  }
  open_row_ = {kinds_.size(), 0, 0, ++line_};
}

Table::Cell Table::kind(const Row& row, std::size_t column) const {
  return column < row.cells ? kinds_[row.first_cell + column] : Cell::Empty;
}

bool Table::is_certain(Cell kind) const {
  // Semicolons separate cells where the decimal mark is a comma.
  const bool semicolons = delimiter_ == ';';
  if (kind == Cell::GroupedByPoint) return !has_decimal_comma_ && (has_decimal_point_ || !semicolons);
  if (kind == Cell::GroupedByComma) return !has_decimal_point_ && (has_decimal_comma_ || semicolons);
  return kind == Cell::Number;
}

std::string Table::text(const Row& row, std::size_t column) const {
  const Cell cell = kind(row, column);
  if (cell == Cell::Empty) return "";
  if (cell == Cell::Number) return fmt::format("{}", value(row, column));
  if (is_numeric(row, column)) {
    std::string spelling = fmt::format("{:.3f}", value(row, column));
    if (cell == Cell::GroupedByComma) std::ranges::replace(spelling, '.', ',');
    return spelling;
  }
  const auto entry = std::ranges::lower_bound(text_ends_, std::pair(row.first_cell + column, std::size_t{0}));
  const std::size_t begin = entry == text_ends_.begin() ? 0 : std::prev(entry)->second;
  return texts_.substr(begin, entry->second - begin);
}

}  // namespace jrjc
