#include "runtime/data/cell.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <string>

#include "runtime/data/bound_value.h"
#include "support/ascii.h"

namespace jrjc {
namespace {

constexpr std::string_view digits = "0123456789";

/// `number` without `separator`, if that parts its whole digits into thousands and stands nowhere else.
std::optional<std::string> without_thousands(std::string_view number, std::string_view separator) {
  const std::size_t first_digit = number.find_first_of(digits);
  const std::size_t lead = number.find_first_not_of(digits, first_digit);
  if (lead == number.npos || lead - first_digit > 3 || number[first_digit] == '0') return std::nullopt;
  std::string plain(number.substr(0, lead));
  if (plain.find_first_of(".,") != plain.npos) return std::nullopt;
  std::string_view rest = number.substr(lead);
  if (!rest.starts_with(separator)) return std::nullopt;
  for (; rest.starts_with(separator); rest.remove_prefix(3)) {
    rest.remove_prefix(separator.size());
    if (std::min(rest.find_first_not_of(digits), rest.size()) != 3) return std::nullopt;
    plain += rest.substr(0, 3);
  }
  const bool ends_in_fraction =
      rest.size() > 1 && (rest[0] == '.' || rest[0] == ',') && std::ranges::all_of(rest.substr(1), is_digit);
  return rest.empty() || ends_in_fraction ? std::optional(plain.append(rest)) : std::nullopt;
}

/// A number with at most one mark, of either kind.
std::optional<CellContent> ungrouped_number(std::string_view text) {
  const auto mark = static_cast<std::size_t>(
      std::ranges::find_if(text, [](char byte) { return byte == '.' || byte == ','; }) - text.begin());
  const bool has_comma = mark < text.size() && text[mark] == ',';
  if (has_comma && mark + 1 == text.size()) return std::nullopt;
  const auto value = has_comma ? parse_number(std::string(text).replace(mark, 1, ".")) : parse_number(text);
  if (!value || std::isnan(*value)) return std::nullopt;
  if (mark == text.size()) return CellContent{Cell::Number, *value};
  if (text.size() == mark + 4 && without_thousands(text, text.substr(mark, 1)))
    return CellContent{has_comma ? Cell::AmbiguousComma : Cell::AmbiguousPoint, *value};
  return CellContent{has_comma ? Cell::DecimalComma : Cell::DecimalPoint, *value};
}

std::optional<CellContent> grouped_number(std::string_view text) {
  if (!is_digit(text.back())) return std::nullopt;
  // Not a plain space, which may stand between two numbers.
  for (const std::string_view separator : {",", ".", "'", "\u2019", "\u00A0", "\u202F"}) {
    const auto plain = without_thousands(text, separator);
    auto number = plain ? ungrouped_number(*plain) : std::nullopt;
    if (!number) continue;
    if (separator == ",") number->kind = Cell::ThousandsComma;
    if (separator == ".") number->kind = Cell::ThousandsPoint;
    return number;
  }
  return std::nullopt;
}

}  // namespace

CellContent classify(std::string_view text) {
  if (text.empty()) return {};
  if (const auto number = ungrouped_number(text)) return *number;
  if (const auto number = grouped_number(text)) return *number;
  const auto is = [&](std::string_view word) { return equal_ignoring_case(text, word); };
  if (is("true") || is("false")) return {Cell::Number, is("true") ? 1.0 : 0.0};
  constexpr std::array missing{"NA", "N/A", "#N/A", "NaN", "null", "None", ".", "-", "?"};
  return {std::ranges::any_of(missing, is) ? Cell::Missing : Cell::Text};
}

bool suggests_decimal_comma(std::string_view text) {
  // Room for a currency or a unit, and none for a sentence.
  constexpr std::size_t longest_unit = 5;
  const std::size_t first = text.find_first_of(digits);
  if (first == text.npos) return false;
  const std::string_view figure = text.substr(first, text.find_last_of(digits) + 1 - first);
  if (text.size() - figure.size() > longest_unit) return false;
  std::string pattern(figure);
  std::ranges::replace_if(pattern, is_digit, '9');
  if (pattern == "99.99.9999" || pattern == "99.99.99") return true;
  if (pattern == "99.99" && figure[0] == '0') return true;
  const Cell kind = classify(figure).kind;
  return kind == Cell::DecimalComma || kind == Cell::ThousandsPoint;
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view no_break_space = "\u00A0";
  const auto is_space = [](char byte) { return byte == ' ' || byte == '\t'; };
  while (!text.empty() && (is_space(text.front()) || text.starts_with(no_break_space))) {
    text.remove_prefix(is_space(text.front()) ? 1 : no_break_space.size());
  }
  while (!text.empty() && (is_space(text.back()) || text.ends_with(no_break_space))) {
    text.remove_suffix(is_space(text.back()) ? 1 : no_break_space.size());
  }
  return text;
}

bool equal_ignoring_case(std::string_view left, std::string_view right) {
  return std::ranges::equal(left, right, {}, to_lower, to_lower);
}

}  // namespace jrjc
