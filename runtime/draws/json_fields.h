#pragma once

// A stored record lists its fields once, in a function `fields`, for a FieldWriter and for a FieldReader. An
// optional one keeps its default in the files of versions that did not write it.

#include <algorithm>
#include <nlohmann/json.hpp>

#include "jrjc/error.h"
#include "runtime/draws/record.h"

namespace jrjc {

using Json = nlohmann::ordered_json;

template <class Visitor>
void fields(Visitor& field, Warning& warning) {
  field("text", warning.text);
  field("serious", warning.serious);
  field("topic", warning.topic);
}

template <class Visitor>
void fields(Visitor& field, Divisor& divisor) {
  field("estimate", divisor.log_value.value);
  field("mcse", divisor.log_value.mcse);
  field("reason", divisor.reason);
  field.optional("ofLikelihood", divisor.of_likelihood);
}

template <class Value>
constexpr bool is_plain = std::is_arithmetic_v<Value> || std::is_same_v<Value, std::string>;

struct FieldWriter {
  Json object = Json::object();

  template <class Value>
  void operator()(const char* key, Value& value) {
    object[key] = write(value);
  }

  template <class Value>
  void optional(const char* key, Value& value) {
    (*this)(key, value);
  }

  template <class Value>
  static Json write(Value& value) {
    if constexpr (is_plain<Value>) {
      return value;
    } else if constexpr (std::is_same_v<Value, SpaceKind>) {
      return space_kinds.at(static_cast<std::size_t>(value));
    } else if constexpr (std::ranges::range<Value>) {
      Json items = Json::array();
      for (auto& item : value) items.push_back(write(item));
      return items;
    } else {
      FieldWriter writer;
      fields(writer, value);
      return writer.object;
    }
  }
};

struct FieldReader {
  const Json* object;

  template <class Value>
  void operator()(const char* key, Value& value) const {
    read(object->at(key), value);
  }

  template <class Value>
  void optional(const char* key, Value& value) const {
    if (object->contains(key)) (*this)(key, value);
  }

  template <class Value>
  static void read(const Json& json, Value& value) {
    if constexpr (std::is_same_v<Value, double>) {
      value = json.is_null() ? not_defined : json.get<double>();
    } else if constexpr (std::is_integral_v<Value> && !std::is_same_v<Value, bool>) {
      // Counts stay far enough from the limit to be added up.
      const std::uint64_t most =
          std::is_same_v<Value, std::int64_t> ? 1ULL << 48 : std::numeric_limits<Value>::max();
      if (!json.is_number_unsigned() || json.get<std::uint64_t>() > most) throw InputError("a bad count");
      value = json.get<Value>();
    } else if constexpr (is_plain<Value>) {
      value = json.get<Value>();
    } else if constexpr (std::is_same_v<Value, SpaceKind>) {
      const auto* const kind = std::ranges::find(space_kinds, json.get<std::string>());
      if (kind == space_kinds.end()) throw InputError("an unknown kind of space");
      value = static_cast<SpaceKind>(kind - space_kinds.begin());
    } else if constexpr (std::ranges::range<Value>) {
      for (const Json& item : json.get_ref<const Json::array_t&>()) read(item, value.emplace_back());
    } else {
      FieldReader reader{&json};
      fields(reader, value);
    }
  }
};

/// Throws InputError where a record could not be nested so deeply, and Json::exception for bad syntax.
inline Json parse_shallow(std::string_view text) {
  return Json::parse(text, [](int depth, Json::parse_event_t, Json&) {
    if (depth > 16) throw InputError("it is nested too deeply");
    return true;
  });
}

}  // namespace jrjc
