#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace jrjc {

/// Named values, read by the type that a model declares for them. Implementations are safe to read from
/// several threads.
class DataSource {
 public:
  virtual ~DataSource() = default;

  [[nodiscard]] virtual bool contains(const std::string& name) const = 0;

  /// Fills `values`, which has the product of `shape` elements, with the last index varying fastest. Slot 2
  /// of the tuple `t` is named `t.2`, and its shape starts with the sizes of the arrays around the tuple. A
  /// variable with no elements may be absent. Throws InputError, naming the file, the variable and the
  /// element at fault, if the variable is missing, has another shape, or holds what the type cannot.
  virtual void read(const std::string& name, std::span<const std::int64_t> shape,
                    std::span<double> values) const = 0;
  virtual void read(const std::string& name, std::span<const std::int64_t> shape,
                    std::span<std::int64_t> values) const = 0;
};

}  // namespace jrjc
