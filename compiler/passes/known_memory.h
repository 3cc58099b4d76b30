#pragma once

#include <map>
#include <unordered_map>
#include <vector>

#include "compiler/ir/ir.h"

namespace jrjc::passes {

/// What is known of buffers' contents at one point of a walk through a function.
class KnownMemory {
 public:
  struct Contents {
    /// The value of each element that no entry may be.
    ir::Value rest = ir::none;
    /// Indices and their values, which may be `none`.
    std::vector<std::pair<ir::Value, ir::Value>> entries;
  };
  /// The contents that a block changed, as it left them.
  using Changes = std::map<ir::Value, Contents>;

  explicit KnownMemory(const ir::Function& function) : function_(function), saved_(1) {}

  /// `none` if it is not known.
  [[nodiscard]] ir::Value find(ir::Value buffer, ir::Value index) const;

  void note_load(ir::Value buffer, ir::Value index, ir::Value value);
  /// `value` may be `none`.
  void note_store(ir::Value buffer, ir::Value index, ir::Value value);
  /// `none` forgets the buffer.
  void note_fill(ir::Value buffer, ir::Value value);

  void enter_block() { saved_.emplace_back(); }
  /// Returns to what was known at `enter_block`.
  Changes leave_block();
  /// Keeps what holds after either branch.
  void join(const Changes& first, const Changes& second);

 private:
  Contents& edit(ir::Value buffer);
  [[nodiscard]] ir::Value find(const Contents& contents, ir::Value index) const;
  [[nodiscard]] bool may_alias(ir::Value a, ir::Value b) const;

  const ir::Function& function_;
  std::unordered_map<ir::Value, Contents> contents_;
  /// For each open block, the contents that it has changed, as they were.
  std::vector<Changes> saved_;
};

}  // namespace jrjc::passes
