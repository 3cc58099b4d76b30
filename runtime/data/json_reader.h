#pragma once

#include <deque>
#include <istream>
#include <map>
#include <memory>

#include "runtime/data/bound_value.h"

namespace jrjc {

/// A JSON value as a rectangular array, of numbers or of objects. The members of an array's objects are
/// merged by key, so that each slot of an array of tuples has its numbers in one place.
/// A tuple is an object with the keys "1", "2" and so on, as in Stan's format.
struct JsonArray final : BoundValue {
  using BoundValue::BoundValue;

  [[nodiscard]] bool may_be_tuple() const override { return true; }
  void read(std::string_view slots, const DataRequest& request) const override;

  /// The sizes of its own nested lists, without those around the object that it is a member of.
  std::vector<std::int64_t> shape;
  /// A deque grows without moving, so a large file never needs twice its memory.
  std::deque<double> numbers;
  std::map<std::string, std::shared_ptr<JsonArray>, std::less<>> members;
  std::size_t objects = 0;
  /// The first reason why it is not such an array, as a whole message. It matters only if the array is read.
  std::string fault;

  /// While reading: the depth of its elements, and the last object of its parent in which it stood.
  std::optional<std::size_t> rank;
  std::size_t last_parent_object = 0;
};

/// Reads one JSON value, allowing the `NaN` and `Infinity` that Python writes. Messages call the value
/// `name`, and its members by their keys alone if that is empty. Throws InputError for bad syntax.
std::shared_ptr<JsonArray> read_json(std::istream& input, const std::string& origin, const std::string& name);

}  // namespace jrjc
