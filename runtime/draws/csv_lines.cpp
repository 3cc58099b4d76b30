#include "runtime/draws/csv_lines.h"

#include <fmt/format.h>
#include <algorithm>
#include <charconv>

#include "jrjc/error.h"
#include "runtime/data/cell_reader.h"
#include "support/names.h"

namespace jrjc {
namespace {

template <class Number>
Number number_in_cell(std::string_view cell, std::string_view what) {
  Number value{};
  const char* end = cell.data() + cell.size();
  const auto [stop, error] = std::from_chars(cell.data() + (cell.starts_with('+') ? 1 : 0), end, value);
  if (error != std::errc() || stop != end) {
    throw InputError(fmt::format("'{}' is not {}", printable(cell.substr(0, 40)), what));
  }
  return value;
}

}  // namespace

bool for_each_line(const File& file, std::uint64_t limit,
                   const std::function<bool(std::string_view, std::int64_t)>& consume) {
  std::string unfinished;
  std::int64_t number = 0;
  const auto pass_on = [&](std::string_view line) {
    if (++number == 1 && line.starts_with("\xEF\xBB\xBF")) line.remove_prefix(3);
    if (line.ends_with('\r')) line.remove_suffix(1);
    return consume(line, number);
  };
  const bool to_the_end = file.read_while(limit, [&](std::string_view piece) {
    for (std::size_t end = piece.find('\n'); end != std::string_view::npos; end = piece.find('\n')) {
      if (!pass_on(unfinished.empty() ? piece.substr(0, end) : unfinished.append(piece, 0, end)))
        return false;
      unfinished.clear();
      piece.remove_prefix(end + 1);
    }
    unfinished += piece;
    return true;
  });
  if (!to_the_end || unfinished.empty()) return true;
  pass_on(unfinished);
  return false;
}

std::span<const std::string_view> CellSplitter::split(std::string_view line) {
  cells_.clear();
  // Nearly every row has no quote, and its cells then need no copying.
  if (line.find('"') == std::string_view::npos) {
    for (std::size_t start = 0; start <= line.size();) {
      const std::size_t end = std::min(line.find(',', start), line.size());
      cells_.push_back(line.substr(start, end - start));
      start = end + 1;
    }
    return cells_;
  }

  CellReader reader(',');
  const auto read = [&](char byte) {
    if (reader.read(byte) == CellReader::End::Nothing) return;
    unquoted_ += reader.cell();
    cells_.push_back(std::string_view(unquoted_).substr(unquoted_.size() - reader.cell().size()));
  };
  unquoted_.clear();
  unquoted_.reserve(line.size());
  std::ranges::for_each(line, read);
  read('\n');
  if (reader.is_in_quotes() || reader.has_stray_quote()) {
    throw InputError("the quotes of this row do not match");
  }
  return cells_;
}

double real_in_cell(std::string_view cell) { return number_in_cell<double>(cell, "a number"); }

std::int64_t integer_in_cell(std::string_view cell) {
  return number_in_cell<std::int64_t>(cell, "a whole number");
}

}  // namespace jrjc
