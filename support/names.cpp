#include "support/names.h"

#include <fmt/format.h>
#include <rapidjson/encodings.h>
#include <rapidjson/memorystream.h>
#include <algorithm>

namespace jrjc {
namespace {

bool starts_formula(char character) {
  return character == '=' || character == '+' || character == '-' || character == '@';
}

bool needs_apostrophe(std::string_view name) {
  const std::size_t first = name.find_first_not_of(' ');
  return first != std::string_view::npos && (starts_formula(name[first]) || name[first] == '\'');
}

/// Controls, line separators, and the marks that reorder the text after them.
bool is_control(unsigned code) {
  return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
         (code >= 0x2066 && code <= 0x2069);
}

}  // namespace

bool is_plain_name(std::string_view name) { return !name.empty() && printable(name) == name; }

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    rapidjson::MemoryStream stream(text.data(), text.size());
    unsigned code = 0;
    const bool shown = rapidjson::UTF8<>::Decode(stream, &code) && !is_control(code);
    result += shown ? text.substr(0, stream.Tell()) : "?";
    text.remove_prefix(shown ? stream.Tell() : 1);
  }
  return result;
}

void append_name_cell(std::string_view name, std::string& row) {
  const bool quoted = std::ranges::any_of(name, [](char character) {
    return character == ',' || character == '"' || character == ';' || character == '#' || character == ' ';
  });
  if (quoted) row += '"';
  if (needs_apostrophe(name)) row += '\'';
  if (!quoted) {
    row += name;
    return;
  }
  for (const char character : name) row.append(character == '"' ? 2 : 1, character);
  row += '"';
}

std::string_view name_in_cell(std::string_view cell) {
  return cell.starts_with('\'') ? cell.substr(1) : cell;
}

std::string defuse_json(std::string_view json) {
  std::string result;
  bool in_string = false;
  bool escaped = false;
  char previous = '\0';
  for (const char character : json) {
    const bool may_start_cell = previous == '"' || previous == ',' || previous == ';';
    if (in_string && may_start_cell && starts_formula(character)) {
      result += fmt::format("\\u{:04x}", static_cast<int>(character));
    } else {
      result += character;
    }
    if (character == '"' && !escaped) in_string = !in_string;
    escaped = character == '\\' && !escaped;
    if (character != ' ') previous = character;
  }
  return result;
}

std::string to_stan_name(std::string_view name) {
  std::string result;
  for (const char character : name) {
    if (character == '[' || character == ',') {
      result += '.';
    } else if (character != ']') {
      result += character == '.' ? ':' : character;
    }
  }
  return result;
}

std::string from_stan_name(std::string_view name) {
  std::string result;
  bool in_brackets = false;
  for (const char character : name) {
    if (character == '.') {
      result += in_brackets ? ',' : '[';
      in_brackets = true;
    } else if (character == ':') {
      result += in_brackets ? "]." : ".";
      in_brackets = false;
    } else {
      result += character;
    }
  }
  return in_brackets ? result + ']' : result;
}

}  // namespace jrjc
