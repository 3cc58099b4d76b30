#include "runtime/draws/csv_lines.h"

#include <fmt/compile.h>
#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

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

void append_integer(std::int64_t value, std::string& text) {
  const fmt::format_int digits(value);
  text.append(digits.data(), digits.size());
}

void append_value(double value, std::string& text) {
  constexpr double largest_integer = std::numeric_limits<std::int32_t>::max();
  std::array<char, 32> digits{};
  char* const first = digits.data();
  if (value > 0 && value <= largest_integer && value == static_cast<std::int32_t>(value)) {
    // The same text, much sooner.
    append_integer(static_cast<std::int32_t>(value), text);
  } else if (!std::isfinite(value)) {
    text += std::isnan(value) ? "NaN" : value > 0 ? "inf" : "-inf";
  } else if (std::abs(value) > largest_integer && value == std::floor(value)) {
    // R's fread makes a column of long whole numbers integer64, whose bits cmdstanr then takes for doubles.
    text.append(first, std::to_chars(first, first + digits.size(), value, std::chars_format::scientific).ptr);
  } else {
    text.append(first, fmt::format_to(first, FMT_COMPILE("{}"), value));
  }
}

}  // namespace jrjc
