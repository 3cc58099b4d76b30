#include "compiler/syntax/source.h"

#include <fmt/format.h>

#include <algorithm>
#include <string_view>

#include "compiler/syntax/text.h"

namespace jrjc {
namespace {

std::string_view line_text(std::string_view text, int line) {
  std::size_t begin = 0;
  for (; line > 1 && begin < text.size(); ++begin) {
    if (syntax::ends_line(text, begin)) --line;
  }
  text.remove_prefix(begin);
  return text.substr(0, text.find_first_of("\r\n"));
}

}  // namespace

std::string to_string(const Location& location) {
  if (!location.file) return "(no location)";
  return fmt::format("{}:{}:{}", location.file->name, location.line, location.column);
}

std::string excerpt(const Location& location) {
  if (!location.file) return {};
  constexpr int width = 120;
  const int first = location.column > width ? location.column - (width / 2) : 1;
  const int last = first + width + (width / 3);

  const std::string_view line = line_text(location.file->text, location.line);
  std::string shown = first > 1 ? "..." : "";
  std::string marks(shown.size(), ' ');
  int column = 1;
  for (std::size_t i = 0; i < line.size(); i += syntax::character_size(line, i), ++column) {
    if (column < first) continue;
    if (column > last) {
      shown += "...";
      break;
    }
    shown += syntax::printable(line.substr(i, syntax::character_size(line, i)));
    if (column < location.column) marks += line[i] == '\t' ? '\t' : ' ';
  }
  marks += '^';
  marks.append(static_cast<std::size_t>(std::max(0, std::min(location.length, column - location.column) - 1)),
               '~');
  return fmt::format("  {:>4} | {}\n       | {}", location.line, shown, marks);
}

}  // namespace jrjc
