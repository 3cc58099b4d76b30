#include "runtime/data/delimiter.h"

#include <algorithm>
#include <cctype>
#include <string>
#include <vector>

#include "runtime/data/bound_value.h"

namespace jrjc {
namespace {

/// The lines that are not blank, with each quoted cell reduced to its opening quote.
std::vector<std::string> unquoted_lines(std::string_view sample) {
  std::vector<std::string> lines(1);
  bool in_quotes = false;
  for (const char byte : sample) {
    std::string& line = lines.back();
    if (in_quotes) {
      in_quotes = byte != '"';
    } else if (byte != '\n' && byte != '\r') {
      in_quotes =
          byte == '"' && (line.empty() || std::string_view("\t;|,\" ").find(line.back()) != line.npos);
      line += byte;
    } else if (!line.empty()) {
      lines.emplace_back();
    }
  }
  std::erase_if(lines, [](const std::string& line) { return trimmed(line).empty(); });
  return lines;
}

bool is_one_number(const std::string& line) {
  std::string number(trimmed(line));
  std::ranges::replace(number, ',', '.');
  return !number.ends_with('.') && parse_number(number).has_value();
}

}  // namespace

char find_delimiter(std::string_view sample, std::string_view header) {
  const std::vector<std::string> lines = unquoted_lines(sample);
  // The later half is past any titles.
  const auto later = lines.begin() + std::ssize(lines) / 2;
  for (const char candidate : {'\t', ';', '|'}) {
    const auto separates = [&](const std::string& line) {
      // A tab next to another separator is only spacing.
      const bool is_spacing =
          candidate == '\t' && (line.find(",\t") != line.npos || line.find(";\t") != line.npos);
      return !is_spacing && trimmed(line).find(candidate) != line.npos;
    };
    if (2 * std::count_if(later, lines.end(), separates) > lines.end() - later) return candidate;
  }
  const auto heading = std::ranges::find_if(lines, [&](const std::string& line) {
    return line == "\"" || equal_ignoring_case(trimmed(line), header);
  });
  const bool is_one_column = !header.empty() && heading != lines.end() &&
                             std::all_of(heading + 1, lines.end(), [](const std::string& line) {
                               return line.find(',') == line.npos || is_one_number(line);
                             });
  const bool has_commas =
      std::any_of(heading, lines.end(), [](const std::string& line) { return line.find(',') != line.npos; });
  return is_one_column && has_commas ? ';' : ',';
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
  return std::ranges::equal(
      left, right, [](unsigned char a, unsigned char b) { return std::tolower(a) == std::tolower(b); });
}

}  // namespace jrjc
