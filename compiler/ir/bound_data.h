#pragma once

#include <deque>
#include <span>

#include "compiler/ir/ir.h"

namespace jrjc::ir {

/// The globals of the data stage, once it has run, and the tables that passes derive from them.
class BoundData {
 public:
  struct Contents {
    /// The bits of a buffer's elements. Null for a scalar, and for a buffer that was not defined.
    const std::int64_t* elements = nullptr;
    /// A buffer's size, or the bits of a scalar.
    std::int64_t length = 0;
  };

  BoundData() = default;
  /// The elements stay their owner's.
  explicit BoundData(std::vector<Contents> globals) : globals_(std::move(globals)) {}
  BoundData(BoundData&&) = default;
  BoundData& operator=(BoundData&&) = default;

  [[nodiscard]] std::span<const Contents> globals() const { return globals_; }
  [[nodiscard]] std::span<const std::int64_t> elements(std::size_t global) const;

  /// Makes `bits` a new global of the data stage.
  std::size_t add_table(Module& module, std::string name, std::span<const std::int64_t> bits);

 private:
  std::vector<Contents> globals_;
  std::deque<std::vector<std::int64_t>> tables_;
};

}  // namespace jrjc::ir
