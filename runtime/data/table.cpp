#include "runtime/data/table.h"

#include <fmt/format.h>
#include <algorithm>
#include <array>

#include "jrjc/error.h"
#include "runtime/data/bound_value.h"
#include "runtime/data/cell_reader.h"
#include "runtime/data/dialect.h"
#include "support/ascii.h"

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

/// The whole lines of the first chunk, unless that would leave none.
std::string_view sample_of(std::string_view chunk) {
  return chunk.size() < chunk_bytes ? chunk : chunk.substr(0, chunk.find_last_of("\r\n"));
}

}  // namespace

Table::Table(std::istream& input, std::string origin, std::string_view header, const TableOptions& options)
    : origin_(std::move(origin)), options_(options) {
  std::string chunk = next_chunk(input);
  const Dialect dialect = find_dialect(sample_of(chunk), origin_, header, options.decimal_mark);
  delimiter_ = dialect.delimiter;
  may_have_decimal_commas_ = delimiter_ == ';';

  CellReader reader(delimiter_, dialect.has_comments);
  const auto refuse = [&](const std::string& reason) {
    throw InputError(fmt::format("{}:{}:{}: {}", origin_, line_, open_row_.cells + 1, reason));
  };
  for (; !chunk.empty(); chunk = next_chunk(input)) {
    if (chunk.find('\0') != std::string::npos) refuse("this is not UTF-8 text; save the table as UTF-8 CSV");
    for (const char byte : chunk) read(reader, byte);
    if (reader.cell().size() > max_cell_bytes) {
      refuse(
          fmt::format("a cell is longer than the limit of {} bytes; is a quote not closed?", max_cell_bytes));
    }
    if (kinds_.size() > max_numbers_in_file) {
      refuse(fmt::format("there are more than {} cells, which is the limit", max_numbers_in_file));
    }
  }
  if (reader.is_in_quotes()) refuse("the quote that opens this cell is never closed");
  if (reader.is_in_row()) read(reader, '\n');
  restore_header(header);
}

void Table::read(CellReader& reader, char byte) {
  const CellReader::End end = reader.read(byte);
  if (end == CellReader::End::Nothing) return;
  if (end == CellReader::End::Comment) {
    if (rows_.empty()) leading_comments_.emplace_back(line_, reader.cell());
    if (leading_comments_.size() > max_heading_rows) leading_comments_.pop_front();
    last_comment_ = line_;
    open_row_.line = ++line_;
    return;
  }
  if (!reader.is_padding()) add_cell(reader);
  if (end == CellReader::End::Row) end_row();
}

void Table::add_cell(const CellReader& reader) {
  const std::string_view text = trimmed(reader.cell());
  const auto [kind, value] = classify(text);
  if (kind == Cell::Text || kind == Cell::Missing) {
    texts_ += text;
    text_ends_.emplace_back(kinds_.size(), texts_.size());
    line_ += static_cast<std::size_t>(std::ranges::count(text, '\n'));
  }
  has_decimal_point_ |= kind == Cell::DecimalPoint;
  if (!may_have_decimal_commas_) {
    // Between commas, only a number in quotes says anything about its writer's convention.
    const bool may_tell = delimiter_ != ',' || (reader.was_quoted() && text.find(',') != text.npos);
    may_have_decimal_commas_ =
        kind == Cell::DecimalComma || kind == Cell::ThousandsPoint ||
        (kind == Cell::AmbiguousComma && delimiter_ != ',') ||
        (may_tell &&
         (kind == Cell::Text || (kind == Cell::DecimalPoint && text.size() == 5 && text[2] == '.')) &&
         suggests_decimal_comma(text));
  }
  if (open_row_.cells == 0) {
    open_row_.indent = static_cast<std::uint32_t>(reader.indent());
    open_row_.starts_quoted = reader.was_quoted();
  } else {
    open_row_.quotes_later_number |= reader.was_quoted() && jrjc::is_numeric(kind);
  }
  kinds_.push_back(kind);
  values_.push_back(value);
  ++open_row_.cells;
  if (kind != Cell::Empty) open_row_.width = open_row_.cells;
}

void Table::end_row() {
  if (open_row_.width > 0) {
    rows_.push_back(open_row_);
  } else {
    blank_lines_.push_back(open_row_.line);
  }
  open_row_ = {.first_cell = kinds_.size(), .line = ++line_};
}

void Table::restore_header(std::string_view header) {
  const auto has = [&](const Row& row, auto test) {
    return std::ranges::any_of(std::views::iota(0U, row.width), test);
  };
  const auto has_number = [&](const Row& row) {
    return has(row, [&](std::size_t column) { return is_numeric(row, column); });
  };
  if (rows_.empty() || !has_number(rows_.front())) return;
  const auto has_header = [&](const Row& row) {
    return has(row, [&](std::size_t column) { return text(row, column) == header; });
  };
  if (!header.empty() && has_header(rows_.front())) return;

  for (const auto& [line, comment] : leading_comments_ | std::views::reverse) {
    // A line of units or a rule may follow the names.
    if (!header.empty() && std::ranges::search(comment, header, {}, to_lower, to_lower).empty()) continue;
    CellReader reader(delimiter_);
    open_row_ = {.first_cell = kinds_.size(), .line = line};
    for (const char byte : comment.substr(delimiter_ == ' ' ? 1 : 0) + '\n') {
      if (reader.read(byte) != CellReader::End::Nothing && !reader.is_padding()) add_cell(reader);
    }
    if (open_row_.cells == rows_.front().cells && (!header.empty() || !has_number(open_row_))) {
      rows_.push_front(open_row_);
      return;
    }
  }
}

bool Table::column_is(std::size_t first_row, std::size_t column, Cell wanted) const {
  return std::ranges::all_of(rows_from(first_row),
                             [&](const Row& row) { return kind(row, column) == wanted; });
}

std::string Table::text(const Row& row, std::size_t column) const {
  const Cell cell = kind(row, column);
  if (cell == Cell::Empty) return "";
  if (cell == Cell::AmbiguousPoint || cell == Cell::AmbiguousComma) {
    std::string spelling = fmt::format("{:.3f}", value(row, column));
    if (cell == Cell::AmbiguousComma) std::ranges::replace(spelling, '.', ',');
    return spelling;
  }
  if (is_numeric(row, column)) return fmt::format("{}", value(row, column));
  const auto entry = std::ranges::lower_bound(text_ends_, std::pair(row.first_cell + column, std::size_t{0}));
  const std::size_t begin = entry == text_ends_.begin() ? 0 : std::prev(entry)->second;
  return texts_.substr(begin, entry->second - begin);
}

std::string Table::place(const Row& row, std::size_t column) const {
  return fmt::format("{}:{}:{}", origin_, row.line, column + 1);
}

}  // namespace jrjc
