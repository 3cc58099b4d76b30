#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "support/random.h"

namespace jrjc {

/// Saves state as little-endian bytes, or loads it back. A type lists its fields once, for both directions:
///
///     void transfer(Archive& archive) { archive(count_, mean_); }
///
/// Loading throws InputError if the bytes run out, and sizes no container beyond the bytes that are left.
class Archive {
 public:
  /// An archive that saves.
  Archive() = default;
  /// An archive that loads from `bytes`, which must outlive it.
  explicit Archive(std::string_view bytes) : unread_(bytes), loading_(true) {}

  /// Takes numbers, enums, strings, arrays, vectors, the position of a Random, and types with `transfer`.
  template <class... Values>
  void operator()(Values&... values) {
    (item(values), ...);
  }

  [[nodiscard]] bool loading() const { return loading_; }
  /// What was saved.
  [[nodiscard]] const std::string& bytes() const { return saved_; }
  /// Whether everything has been loaded.
  [[nodiscard]] bool exhausted() const { return unread_.empty(); }
  /// Throws InputError unless what was loaded is `consistent` with the object that receives it.
  void require(bool consistent) const;

 private:
  static_assert(std::endian::native == std::endian::little);

  void raw(void* data, std::size_t size);
  std::size_t length(std::size_t size, std::size_t least_element_bytes);

  void item(bool& value);
  /// A count, which must leave room to go on counting.
  void item(std::int64_t& count);
  void item(std::string& text);
  void item(Random& random);

  template <class Value>
  void item(Value& value) {
    if constexpr (std::is_arithmetic_v<Value> || std::is_enum_v<Value>) {
      raw(&value, sizeof value);
    } else {
      value.transfer(*this);
    }
  }

  template <class Value, std::size_t Size>
  void item(std::array<Value, Size>& values) {
    for (Value& value : values) item(value);
  }

  template <class Value>
  void item(std::vector<Value>& values) {
    if constexpr (std::is_arithmetic_v<Value>) {
      values.resize(length(values.size(), sizeof(Value)));
      raw(values.data(), values.size() * sizeof(Value));
    } else {
      values.resize(length(values.size(), 1));
      for (Value& value : values) item(value);
    }
  }

  std::string saved_;
  std::string_view unread_;
  bool loading_ = false;
};

}  // namespace jrjc
