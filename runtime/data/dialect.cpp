#include "runtime/data/dialect.h"

#include <fmt/format.h>
#include <algorithm>
#include <optional>
#include <ranges>
#include <span>
#include <vector>

#include "jrjc/error.h"
#include "runtime/data/cell.h"
#include "runtime/data/cell_reader.h"
#include "runtime/data/table.h"

namespace jrjc {
namespace {

/// Enough for the later half to be past any titles.
constexpr std::size_t sampled_rows = 2 * max_heading_rows + 2;

/// A row as one delimiter would divide it.
struct SampledRow {
  std::size_t cells = 0;
  Cell first = Cell::Empty;
  bool has_header = false;
  bool has_later_text = false;
  /// Whether it shows the delimiter to be the wrong one.
  bool is_garbled = false;
};

bool is_spacing(char delimiter, std::string_view cell) {
  const auto separates = [](char byte) { return byte == ',' || byte == ';' || byte == '|'; };
  return (delimiter == '\t' || delimiter == ' ') && !cell.empty() &&
         (separates(cell.back()) || separates(cell.front()));
}

/// Without blank rows and comments.
std::vector<SampledRow> sample_rows(std::string_view sample, Dialect dialect, std::string_view header) {
  std::vector<SampledRow> rows;
  CellReader reader(dialect.delimiter, dialect.has_comments);
  SampledRow row;
  bool is_blank = true;
  for (std::size_t i = 0; i <= sample.size() && rows.size() < sampled_rows; ++i) {
    const CellReader::End end = reader.read(i < sample.size() ? sample[i] : '\n');
    if (end == CellReader::End::Nothing || end == CellReader::End::Comment) continue;
    const std::string_view cell = trimmed(reader.cell());
    const Cell kind = classify(cell).kind;
    if (!reader.is_padding()) {
      if (row.cells++ == 0) row.first = kind;
      row.has_header |= !header.empty() && equal_ignoring_case(cell, header);
      row.has_later_text |= row.cells > 1 && kind == Cell::Text;
      row.is_garbled |= !reader.was_quoted() && is_spacing(dialect.delimiter, cell);
      is_blank = is_blank && kind == Cell::Empty;
    }
    if (end != CellReader::End::Row) continue;
    row.is_garbled |= reader.has_stray_quote() && row.first == Cell::Text && !row.has_later_text;
    if (!is_blank) rows.push_back(row);
    reader = CellReader(dialect.delimiter, dialect.has_comments);
    row = {};
    is_blank = true;
  }
  // Text after a closing quote has swallowed the rest.
  if (reader.has_stray_quote()) rows.push_back({.cells = 1, .first = Cell::Text, .is_garbled = true});
  return rows;
}

/// How well a delimiter divides the sample.
struct Trial {
  char delimiter = 0;
  /// Each of these holds for most rows of the later half.
  bool divides = false;
  bool gives_numbers = false;
  bool gives_row_names = false;
  /// How many of the last rows have equally many cells.
  std::size_t even_rows = 0;
  /// 2 if the header stands in a row as long as the last one, and 1 if in another.
  int header_match = 0;
};

Trial try_delimiter(std::span<const SampledRow> rows, char delimiter) {
  if (rows.empty()) return {delimiter};
  const auto mostly = [later = rows.subspan(rows.size() / 2)](auto test) {
    return 2 * std::ranges::count_if(later, test) > std::ssize(later);
  };
  Trial trial{delimiter};
  trial.divides = mostly([](const SampledRow& row) { return row.cells > 1 && !row.is_garbled; });
  trial.gives_numbers = trial.divides && mostly([](const SampledRow& row) { return !row.has_later_text; });
  trial.gives_row_names = mostly([](const SampledRow& row) { return row.first == Cell::Text; });
  for (const SampledRow& row : rows) {
    const bool is_even = row.cells == rows.back().cells;
    trial.even_rows = is_even ? trial.even_rows + 1 : 0;
    if (row.has_header && trial.divides) trial.header_match = std::max(trial.header_match, is_even ? 2 : 1);
  }
  return trial;
}

/// Whether the lines are single numbers, whose commas then separate no cells: under a header of one name, or
/// where the user has said that commas are decimal.
bool is_one_column(std::span<const SampledRow> lines, std::string_view header, char decimal_mark) {
  auto body = lines.begin() + std::ssize(lines) / 2;
  if (const auto heading = std::ranges::find_if(lines, &SampledRow::has_header); heading != lines.end()) {
    body = heading + 1;
  } else if (!header.empty() || decimal_mark != ',') {
    return false;
  }
  const Cell excluded = decimal_mark == '.' ? Cell::DecimalComma : Cell::ThousandsComma;
  return std::none_of(body, lines.end(), [&](const SampledRow& line) {
    return line.first == Cell::Text || line.first == excluded;
  });
}

/// Whether some line that does not start with `#` has a number.
bool has_uncommented_number(std::string_view sample) {
  bool in_comment = false;
  for (std::size_t start = 0; start < sample.size();) {
    if (start == 0 || sample[start - 1] == '\n' || sample[start - 1] == '\r')
      in_comment = sample[start] == '#';
    const std::size_t end = std::min(sample.find_first_of("\n\r\t ;|,\"", start), sample.size());
    if (!in_comment && is_numeric(classify(sample.substr(start, end - start)).kind)) return true;
    start = end + 1;
  }
  return false;
}

std::string_view name_of(char delimiter) {
  switch (delimiter) {
    case '\t': return "tabs";
    case ';': return "semicolons";
    case '|': return "bars";
    case ' ': return "spaces";
    default: return "commas";
  }
}

}  // namespace

Dialect find_dialect(std::string_view sample, const std::string& origin, std::string_view header,
                     char decimal_mark) {
  const bool has_comments = has_uncommented_number(sample);
  if (is_one_column(sample_rows(sample, {0, has_comments}, header), header, decimal_mark))
    return {0, has_comments};

  // Of those that do equally well, the first is the least likely to stand inside a cell.
  std::vector<Trial> trials;
  for (const char delimiter : std::string_view(decimal_mark == ',' ? "\t;| ," : "\t;|, "))
    trials.push_back(try_delimiter(sample_rows(sample, {delimiter, has_comments}, header), delimiter));
  const Trial& best = *std::ranges::max_element(trials, {}, [](const Trial& trial) {
    return std::tuple(trial.header_match, trial.gives_numbers, trial.divides);
  });
  if (!best.divides) return {',', has_comments};

  // `A;1,5` under `name,y` is 5, and under the title `Doses, first wave` it is 1.5.
  for (const Trial& other : trials) {
    if (best.header_match > 0 || !best.gives_row_names || !other.gives_numbers || !other.gives_row_names ||
        other.even_rows <= best.even_rows)
      continue;
    throw InputError(fmt::format(
        "{}: the cells could be separated by {} or by {}; put the text of the first column in quotes", origin,
        name_of(best.delimiter), name_of(other.delimiter)));
  }
  return {best.delimiter, has_comments};
}

}  // namespace jrjc
