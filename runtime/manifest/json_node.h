#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/syntax/source.h"

namespace jrjc {

/// A value of a manifest, which knows where it was written. Whatever finds it to be of another shape than it
/// asks for throws InputError, starting with the file, the line, the column and the field.
struct JsonNode {
  enum class Kind : std::uint8_t { Null, Boolean, Number, String, Array, Object };

  Kind kind = Kind::Null;
  /// Its name in its object.
  std::string key;
  /// `space.rj.json:12:7: transitions[2].from`.
  std::string where;
  /// A string's content, or a number or truth value as it was written.
  std::string text;
  /// The elements or members, in the order of the file.
  std::vector<JsonNode> children;
  /// Of the value itself, within the manifest's text.
  Location location;

  [[noreturn]] void refuse(std::string_view problem) const;

  [[nodiscard]] const std::string& string() const;
  /// Finite.
  [[nodiscard]] double number() const;
  [[nodiscard]] std::int64_t integer() const;
  [[nodiscard]] const std::vector<JsonNode>& elements() const;
  [[nodiscard]] const std::vector<JsonNode>& members() const;

  /// Null if the object has no such member.
  [[nodiscard]] const JsonNode* find(std::string_view name) const;
  [[nodiscard]] const JsonNode& at(std::string_view name) const;
  /// Refuses a member with any other name.
  void allow_only(std::initializer_list<std::string_view> names) const;

  /// As JSON without spaces.
  [[nodiscard]] std::string compact() const;
};

/// `origin` names the file, and `field` the top value. Refuses repeated keys and nesting beyond 64 levels.
JsonNode parse_json(std::string_view text, const std::string& origin, const std::string& field = "");

}  // namespace jrjc
