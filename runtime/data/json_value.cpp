#include "runtime/data/json_value.h"

#include <fmt/format.h>

#include "jrjc/error.h"

namespace jrjc {
namespace {

/// Removes the first slot from `.2.1`, and returns its key.
std::string_view take_slot(std::string_view& slots) {
  const std::string_view key = slots.substr(1, slots.find('.', 1) - 1);
  slots.remove_prefix(key.size() + 1);
  return key;
}

class JsonValue : public BoundValue {
 public:
  explicit JsonValue(std::shared_ptr<const JsonArray> array)
      : BoundValue(array->place), root_(std::move(array)) {}

  [[nodiscard]] bool may_be_tuple() const override { return true; }

  void read(std::string_view slots, const DataRequest& request) const override {
    const JsonArray* array = root_.get();
    std::vector<std::int64_t> shape;
    while (true) {
      if (!array->fault.empty()) throw InputError(array->fault);
      shape.insert(shape.end(), array->shape.begin(), array->shape.end());
      const bool is_empty = array->objects == 0 && array->numbers.empty();
      if (slots.empty() || is_empty) break;
      const std::string_view key = take_slot(slots);
      const auto member = array->members.find(key);
      if (member == array->members.end()) {
        if (request.size() == 0 && array->objects > 0) return;
        throw InputError(fmt::format(R"({}: {} is missing; a tuple is written as {{"1": ..., "2": ...}})",
                                     array->place, request.name));
      }
      array = member->second.get();
    }
    if (array->objects > 0) {
      request.refuse_shape(array->place, "a JSON object, which only a tuple can be; write lists of numbers");
    }
    read_array(shape, array->numbers, array->place, request);
  }

 private:
  std::shared_ptr<const JsonArray> root_;
};

}  // namespace

std::shared_ptr<const BoundValue> make_json_value(std::shared_ptr<const JsonArray> array) {
  return std::make_shared<JsonValue>(std::move(array));
}

}  // namespace jrjc
