#include "runtime/manifest/json_node.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <rapidjson/error/en.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/reader.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>
#include <algorithm>
#include <charconv>
#include <cmath>
#include <set>

#include "jrjc/error.h"
#include "support/names.h"

namespace jrjc {
namespace {

constexpr std::size_t deepest_nesting = 64;

class TreeBuilder : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, TreeBuilder> {
 public:
  TreeBuilder(std::string_view text, const rapidjson::MemoryStream& stream, std::string origin,
              std::string field)
      : text_(text), stream_(&stream), origin_(std::move(origin)), top_field_(std::move(field)) {}

  bool Null() { return add(JsonNode::Kind::Null, "null"); }
  bool Bool(bool value) { return add(JsonNode::Kind::Boolean, value ? "true" : "false"); }
  bool RawNumber(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    return add(JsonNode::Kind::Number, {text, size});
  }
  bool String(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    return add(JsonNode::Kind::String, {text, size});
  }
  bool StartObject() { return add(JsonNode::Kind::Object, ""); }
  bool StartArray() { return add(JsonNode::Kind::Array, ""); }
  bool EndObject(rapidjson::SizeType /*size*/) { return close(); }
  bool EndArray(rapidjson::SizeType /*size*/) { return close(); }

  bool Key(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    key_.assign(text, size);
    key_place_ = next_place();
    if (!open_.back().keys.insert(key_).second) {
      throw InputError(fmt::format("{}: {}: this key is repeated", key_place_, next_field()));
    }
    return true;
  }

  /// `file:line:column`. Offsets must not decrease from call to call.
  std::string place(std::size_t offset) {
    for (; scanned_ < std::min(offset, text_.size()); ++scanned_) {
      column_ += (text_[scanned_] & 0xC0) != 0x80 ? 1 : 0;
      if (text_[scanned_] != '\n') continue;
      ++line_;
      column_ = 1;
    }
    return fmt::format("{}:{}:{}", origin_, line_, column_);
  }

  JsonNode take() { return std::move(top_); }

 private:
  struct Open {
    JsonNode* node;
    std::string field;
    std::set<std::string> keys;
  };

  /// Of the token that has just been read.
  std::string next_place() {
    const std::size_t start = text_.find_first_not_of(" \t\r\n,:]}", token_end_);
    token_end_ = stream_->Tell();
    return place(start);
  }

  [[nodiscard]] std::string next_field() const {
    if (open_.empty()) return top_field_;
    const Open& parent = open_.back();
    if (parent.node->kind == JsonNode::Kind::Array) {
      return fmt::format("{}[{}]", parent.field, parent.node->children.size());
    }
    return parent.field + (parent.field.empty() ? "" : ".") + printable(key_.substr(0, 100));
  }

  bool add(JsonNode::Kind kind, std::string text) {
    const bool is_member = !open_.empty() && open_.back().node->kind == JsonNode::Kind::Object;
    const std::string own_place = next_place();
    const std::string field = next_field();
    JsonNode& node = open_.empty() ? top_ : open_.back().node->children.emplace_back();
    node = {kind, is_member ? key_ : "",
            (is_member ? key_place_ : own_place) + (field.empty() ? "" : ": " + field), std::move(text)};
    node.location = {file_, line_, column_};
    if (kind != JsonNode::Kind::Object && kind != JsonNode::Kind::Array) return true;
    if (open_.size() == deepest_nesting) {
      throw InputError(fmt::format("{}: nested more than {} levels deep", own_place, deepest_nesting));
    }
    open_.push_back({&node, field});
    return true;
  }

  bool close() {
    open_.pop_back();
    return true;
  }

  std::string_view text_;
  const rapidjson::MemoryStream* stream_;
  std::string origin_, top_field_;
  std::shared_ptr<const SourceFile> file_ =
      std::make_shared<const SourceFile>(SourceFile{origin_, std::string(text_)});
  JsonNode top_;
  std::vector<Open> open_;
  std::string key_, key_place_;
  std::size_t token_end_ = 0;
  std::size_t scanned_ = 0;
  int line_ = 1;
  int column_ = 1;
};

void require_kind(const JsonNode& node, JsonNode::Kind kind, std::string_view wanted) {
  if (node.kind != kind)
    node.refuse(fmt::format("expected {}, found {:.40}", wanted, printable(node.compact())));
}

std::string json_string(const std::string& text) {
  rapidjson::StringBuffer buffer;
  rapidjson::Writer<rapidjson::StringBuffer> writer(buffer);
  writer.String(text.data(), static_cast<rapidjson::SizeType>(text.size()));
  return buffer.GetString();
}

}  // namespace

void JsonNode::refuse(std::string_view problem) const {
  throw InputError(fmt::format("{}: {}", where, problem));
}

const std::string& JsonNode::string() const {
  require_kind(*this, Kind::String, "a string");
  return text;
}

double JsonNode::number() const {
  require_kind(*this, Kind::Number, "a number");
  double value = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), value).ec != std::errc() ||
      !std::isfinite(value)) {
    refuse(fmt::format("{} is out of range", text));
  }
  return value;
}

std::int64_t JsonNode::integer() const {
  const double value = number();
  if (value != std::floor(value) || std::abs(value) > 0x1p53)
    refuse("expected a whole number, found " + text);
  return static_cast<std::int64_t>(value);
}

const std::vector<JsonNode>& JsonNode::elements() const {
  require_kind(*this, Kind::Array, "a list");
  return children;
}

const std::vector<JsonNode>& JsonNode::members() const {
  require_kind(*this, Kind::Object, "an object");
  return children;
}

const JsonNode* JsonNode::find(std::string_view name) const {
  const auto found = std::ranges::find(members(), name, &JsonNode::key);
  return found == children.end() ? nullptr : &*found;
}

const JsonNode& JsonNode::at(std::string_view name) const {
  const JsonNode* member = find(name);
  if (member == nullptr) refuse(fmt::format("the field \"{}\" is missing", name));
  return *member;
}

void JsonNode::allow_only(std::initializer_list<std::string_view> names) const {
  for (const JsonNode& member : members()) {
    if (std::ranges::find(names, member.key) == names.end()) {
      member.refuse(fmt::format("unknown field; the fields here are {}", fmt::join(names, ", ")));
    }
  }
}

std::string JsonNode::compact() const {
  if (kind == Kind::String) return json_string(text);
  if (kind != Kind::Array && kind != Kind::Object) return text;
  std::string inside;
  for (const JsonNode& child : children) {
    if (!inside.empty()) inside += ',';
    inside += (kind == Kind::Object ? json_string(child.key) + ':' : "") + child.compact();
  }
  return kind == Kind::Object ? '{' + inside + '}' : '[' + inside + ']';
}

JsonNode parse_json(std::string_view text, const std::string& origin, const std::string& field) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  rapidjson::MemoryStream stream(text.data(), text.size());
  TreeBuilder builder(text, stream, origin, field);
  const rapidjson::ParseResult result = rapidjson::Reader().Parse < rapidjson::kParseValidateEncodingFlag |
                                        rapidjson::kParseNumbersAsStringsFlag > (stream, builder);
  if (result.IsError()) {
    throw InputError(fmt::format("{}: not valid JSON: {}", builder.place(result.Offset()),
                                 rapidjson::GetParseError_En(result.Code())));
  }
  if (stream.Tell() != text.size()) {
    throw InputError(builder.place(stream.Tell()) + ": not valid JSON: a null character");
  }
  return builder.take();
}

}  // namespace jrjc
