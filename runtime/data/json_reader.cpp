#include "runtime/data/json_reader.h"

#include <fmt/format.h>
#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>
#include <algorithm>
#include <charconv>
#include <ranges>

#include "jrjc/error.h"
#include "runtime/data/text_cursor.h"
#include "support/ascii.h"
#include "support/memory.h"

namespace jrjc {
namespace {

/// RapidJSON's input stream concept.
struct LocatedStream : TextCursor {
  using Ch = char;
  using TextCursor::TextCursor;

  [[nodiscard]] char Peek() const { return peek(); }
  char Take() { return take(); }
  // Errors are placed by the cursor, and only parsing in place puts anything.
  [[nodiscard]] std::size_t Tell() const { return 0; }
  char* PutBegin() { return nullptr; }
  void Put(char /*byte*/) {}
  std::size_t PutEnd(char* /*begin*/) { return 0; }
};

bool is_space(char byte) { return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t'; }

/// A number that is plainly a whole element of a list.
struct PlainElement {
  double value;
  std::size_t length;
  bool is_last;
};

/// Nothing unless `text` starts with a number in JSON's own spelling, and then has the list's end, or a comma
/// and what starts another number.
std::optional<PlainElement> plain_element(std::string_view text) {
  const auto at = [&](std::size_t position) { return position < text.size() ? text[position] : '\0'; };
  const auto past_spaces = [&](std::size_t position) {
    while (is_space(at(position))) ++position;
    return position;
  };
  // These are the spellings that `from_chars` takes and JSON does not.
  const std::size_t first = at(0) == '-' ? 1 : 0;
  std::size_t point = first;
  while (is_digit(at(point))) ++point;
  if (point == first || (at(first) == '0' && point > first + 1) ||
      (at(point) == '.' && !is_digit(at(point + 1))))
    return std::nullopt;
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc()) return std::nullopt;
  const auto length = static_cast<std::size_t>(end - text.data());
  const std::size_t mark = past_spaces(length);
  if (at(mark) == ']') return PlainElement{value, length, true};
  const char next = at(past_spaces(mark + 1));
  if (at(mark) == ',' && (is_digit(next) || next == '-')) return PlainElement{value, length, false};
  return std::nullopt;
}

/// RapidJSON's handler concept, building a JsonArray.
class ArrayBuilder : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, ArrayBuilder> {
 public:
  ArrayBuilder(LocatedStream& stream, JsonArray& root, const std::string& name)
      : stream_(stream), name_(name), array_(&root) {}

  bool Null() {
    return unusable("null; every value must be given, since a model cannot read a missing one", 4);
  }
  bool Bool(bool value) { return number(value ? 1 : 0); }
  bool RawNumber(const char* text, rapidjson::SizeType size, bool copy) { return String(text, size, copy); }
  bool String(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    const std::string_view spelling(text, size);
    if (const auto value = parse_number(spelling)) return number(*value);
    return unusable(array_->fault.empty() ? quoted_text(spelling) + ", which is not a number" : "", size);
  }

  bool StartArray() {
    count_element();
    if (array_->rank && depth_ >= *array_->rank) fault("a list, unlike the elements before it");
    if (array_->shape.size() <= depth_) array_->shape.push_back(unknown_size);
    open(false);
    ++depth_;
    take_plain_elements();
    return true;
  }

  bool EndArray(rapidjson::SizeType /*size*/) {
    const auto size = static_cast<std::int64_t>(open_.back().elements);
    close();
    std::int64_t& expected = array_->shape[depth_];
    if (expected == unknown_size) expected = size;
    if (size != expected) {
      fault(fmt::format("a list of {}, but those before it have {} elements", size, expected));
    }
    return true;
  }

  bool StartObject() {
    reach_element();
    if (!array_->numbers.empty()) fault("an object, unlike the elements before it");
    ++array_->objects;
    open(true);
    return true;
  }

  bool Key(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    Container& object = open_.back();
    object.key.assign(text, size);
    ++object.elements;
    auto& member = object.array->members[object.key];
    if (!member) {
      if (++names_ > max_names_in_file)
        refuse(fmt::format("there are more than {} names", max_names_in_file));
      member = std::make_shared<JsonArray>(stream_.place(size + 2));
      if (object.array->objects > 1 && object.array->fault.empty()) {
        object.array->fault =
            fmt::format("{}: {} is missing from the tuples before it", member->origin(), path());
      }
    }
    if (member->last_parent_object == object.array->objects) {
      throw InputError(fmt::format("{}: {} is given twice (a duplicate of {})", stream_.place(size + 2),
                                   path(), member->origin()));
    }
    member->last_parent_object = object.array->objects;
    array_ = member.get();
    depth_ = 0;
    return true;
  }

  bool EndObject(rapidjson::SizeType size) {
    close();
    if (size != array_->members.size()) fault("a tuple with fewer slots than those before it");
    return true;
  }

 private:
  static constexpr std::int64_t unknown_size = -1;

  /// A list or object that has started and not ended, and where it stands.
  struct Container {
    JsonArray* array;
    std::size_t depth;
    bool is_object;
    std::size_t elements = 0;
    std::string key;
  };

  /// Nearly all of a large file is lists of numbers, which RapidJSON would copy a byte at a time. It resumes
  /// where this stops, as if the list began there.
  void take_plain_elements() {
    const auto skip_spaces = [&] {
      while (is_space(stream_.peek())) stream_.take();
    };
    skip_spaces();
    while (const auto element = plain_element(stream_.ahead())) {
      stream_.skip(element->length);
      number(element->value);
      if (element->is_last) return;
      skip_spaces();
      stream_.skip(1);
      skip_spaces();
    }
  }

  void open(bool is_object) {
    if (open_.size() == max_nesting) refuse(fmt::format("nesting is deeper than {} levels", max_nesting));
    open_.push_back({array_, depth_, is_object});
  }

  void close() {
    array_ = open_.back().array;
    depth_ = open_.back().depth;
    open_.pop_back();
  }

  void count_element() {
    if (!open_.empty() && !open_.back().is_object) ++open_.back().elements;
  }

  void reach_element() {
    count_element();
    if (depth_ < array_->shape.size()) fault("not a list, unlike the elements before it");
    if (!array_->rank) array_->rank = depth_;
  }

  bool number(double value) {
    reach_element();
    if (array_->objects > 0) fault("a number, unlike the elements before it");
    if (++numbers_ > max_numbers_in_file)
      refuse(fmt::format("there are more than {} numbers", max_numbers_in_file));
    if (numbers_ % (1U << 20U) == 0 && !has_spare_memory())
      throw InputError(stream_.place() + ": the data do not fit in memory");
    array_->numbers.push_back(value);
    return true;
  }

  bool unusable(std::string_view what, std::size_t length) {
    count_element();
    fault(what, length);
    return true;
  }

  void fault(std::string_view what, std::size_t back = 0) {
    if (array_->fault.empty()) array_->fault = fmt::format("{}: {} is {}", stream_.place(back), path(), what);
  }

  [[noreturn]] void refuse(const std::string& reason) const {
    throw InputError(fmt::format("{}: {}, which is the limit", stream_.place(), reason));
  }

  /// The current element as a model would index it.
  [[nodiscard]] std::string path() const {
    std::string text = name_;
    for (const Container& container : open_) {
      if (container.is_object) {
        const bool plain =
            std::ranges::all_of(container.key, [](char byte) { return byte > ' ' && byte <= '~'; });
        text += (text.empty() ? "" : ".") + (plain ? container.key : quoted_text(container.key));
      } else if (container.depth > 0) {
        text.insert(text.size() - 1, fmt::format(",{}", container.elements));
      } else {
        text += fmt::format("[{}]", container.elements);
      }
    }
    return text;
  }

  LocatedStream& stream_;
  const std::string& name_;
  std::vector<Container> open_;
  /// The array that the next value belongs to, and the number of its lists that are open.
  JsonArray* array_;
  std::size_t depth_ = 0;
  std::size_t names_ = 0;
  std::size_t numbers_ = 0;
};

std::string advice_for(const LocatedStream& stream) {
  if (stream.at_end()) return " The text ends here.";
  switch (stream.Peek()) {
    case '\0':
    case '\xFE':
    case '\xFF': return " This is not UTF-8 text; save it as UTF-8.";
    case '.': return " JSON needs a digit on each side of a decimal point.";
    case '\'': return " JSON needs double quotes.";
    case '`': return " Remove the fence of backticks.";
    case '/':
    case '#': return " JSON has no comments.";
    case 'A': return " If this is R's NA: every value must be given.";
    case ']':
    case '}': return " JSON allows no comma after the last element.";
    default: return "";
  }
}

}  // namespace

void JsonArray::read(std::string_view slots, const DataRequest& request) const {
  const JsonArray* array = this;
  std::vector<std::int64_t> sizes;
  while (true) {
    if (!array->fault.empty()) throw InputError(array->fault);
    sizes.insert(sizes.end(), array->shape.begin(), array->shape.end());
    if (slots.empty() || (array->objects == 0 && array->numbers.empty())) break;
    const std::string_view key = slots.substr(1, slots.find('.', 1) - 1);
    slots.remove_prefix(key.size() + 1);
    const auto member = array->members.find(key);
    if (member == array->members.end()) {
      if (request.size() == 0 && array->objects > 0) return;
      throw InputError(fmt::format(R"({}: {} is missing; a tuple is written as {{"1": ..., "2": ...}})",
                                   array->origin(), request.name));
    }
    array = member->second.get();
  }
  const std::string& place = array->origin();
  if (array->objects > 0)
    request.refuse_shape(place, "a JSON object, which only a tuple can be; write lists of numbers");
  if (!has_shape(sizes, array->numbers.size(), request)) {
    const bool is_transposed =
        sizes.size() == 2 && std::ranges::equal(sizes | std::views::reverse, request.shape);
    request.refuse_shape(place, describe_shape(sizes) + (is_transposed ? "; write a matrix row by row" : ""));
  }
  for (std::size_t index = 0; const double value : array->numbers) {
    if (!request.store(index, value)) request.refuse_value(place, index, value);
    ++index;
  }
}

std::shared_ptr<JsonArray> read_json(std::istream& input, const std::string& origin,
                                     const std::string& name) {
  auto root = std::make_shared<JsonArray>(origin);
  LocatedStream stream(input, origin);
  ArrayBuilder builder(stream, *root, name);
  // Numbers come as text, since RapidJSON's own conversion does not always round correctly.
  constexpr unsigned flags = rapidjson::kParseNanAndInfFlag | rapidjson::kParseNumbersAsStringsFlag;
  const rapidjson::ParseResult result = rapidjson::Reader().Parse<flags>(stream, builder);
  if (result.IsError() || !stream.at_end()) {
    const auto code = result.IsError() ? result.Code() : rapidjson::kParseErrorDocumentRootNotSingular;
    throw InputError(fmt::format("{}: this is not valid JSON. {}{}", stream.place(),
                                 rapidjson::GetParseError_En(code), advice_for(stream)));
  }
  return root;
}

}  // namespace jrjc
