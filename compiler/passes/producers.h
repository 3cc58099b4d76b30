#pragma once

// Loops that give a buffer its last contents element by element, so that a reader could compute its own.

#include <optional>

#include "compiler/ir/effects.h"

namespace jrjc::passes {

struct Producer {
  /// Nested loops of constant counts, from one that is in no other. Their iteration `i` of `count` in all
  /// stores `element` at position `i`.
  std::vector<ir::Value> loops;
  std::int64_t count;
  ir::Value element;
  /// The loads that follow that store, which are all the later uses of the buffer.
  std::vector<ir::Value> loads;
};

/// In the order of their first loads.
std::vector<Producer> find_producers(const ir::Module& module, const ir::Function& function,
                                     const ir::Layout& layout);

/// The instructions of the loops that make the element, if there are at most `most` and they may be repeated
/// after them.
std::optional<ir::Block> steps_of(const ir::Function& function, const ir::Layout& layout,
                                  const Producer& producer, std::size_t most);

/// Appends to `block` copies of the steps that `renamed` does not replace, and returns the element that they
/// make. `renamed` gives the index of each loop.
ir::Value repeat_steps(ir::Function& function, const Producer& producer, const ir::Block& steps,
                       std::unordered_map<ir::Value, ir::Value> renamed, ir::Block& block);

}  // namespace jrjc::passes
