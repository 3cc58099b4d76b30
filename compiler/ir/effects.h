#pragma once

// What instructions read, write and do, for the passes that move or remove them.

#include <map>

#include "compiler/ir/ir.h"

namespace jrjc::ir {

/// Calls `visit` on each instruction of the block, and then on those within it.
template <class Visit>
void walk(const Function& function, const Block& block, const Visit& visit) {
  for (const Value value : block) {
    visit(value);
    for (const Block& inner : function[value].blocks) walk(function, inner, visit);
  }
}

/// Calls `visit` on each block, inner ones first. It may change the block that it is given.
template <class Visit>
void walk_blocks(Function& function, Block& block, const Visit& visit) {
  for (const Value value : block) {
    for (Block& inner : function[value].blocks) walk_blocks(function, inner, visit);
  }
  visit(block);
}

/// Ways of using a buffer, as bits.
enum Use : std::uint8_t { Reads = 1, Overwrites = 2, Adds = 4, Changes = Overwrites | Adds };

/// How the instruction, without its blocks, uses the operand at `position`. Zero if that is no buffer.
unsigned use_of(const Module& module, const Function& function, const Instruction& instruction,
                std::size_t position);

/// Calls `visit(buffer, use)` for each buffer among the instruction's operands.
template <class Visit>
void for_each_use(const Module& module, const Function& function, const Instruction& instruction,
                  const Visit& visit) {
  for (std::size_t position = 0; position < instruction.operands.size(); ++position) {
    if (const unsigned use = use_of(module, function, instruction, position))
      visit(instruction.operands[position], use);
  }
}

/// What an instruction and all within it do, as seen from outside.
struct Effects {
  /// For each buffer defined outside.
  std::map<Value, unsigned> uses;
  /// Every value, buffers too, that is defined outside and is no constant.
  std::vector<Value> inputs;
  /// It has a check on which later accesses may rely.
  bool faults = false;
  bool rejects = false;
  bool adds_target = false;
  /// It prints, draws, calls or uses the tape, and so keeps its order among others that do.
  bool ordered = false;
  /// It has an access that is safe only after the checks before it.
  bool relies_on_checks = false;

  [[nodiscard]] unsigned use(Value buffer) const;
  /// Whether exchanging the two could change a buffer's contents or what is read from it.
  [[nodiscard]] bool conflicts_with(const Effects& other) const;
};

Effects effects_of(const Module& module, const Function& function, Value instruction);

/// Whether two uses of one buffer must keep their order.
inline bool in_conflict(unsigned a, unsigned b) {
  return a != 0 && b != 0 && (a | b) != Reads && (a | b) != Adds;
}

/// Where each instruction stands in a function.
struct Layout {
  Layout(const Module& module, const Function& function);

  /// The loop or branch directly around it, or `none`.
  std::vector<Value> parent;
  /// Which of the parent's blocks.
  std::vector<std::uint8_t> side;
  /// From 1, in the order of the text; 0 for what is in no block.
  std::vector<std::uint32_t> position;
  /// The position of the last instruction within it, or its own.
  std::vector<std::uint32_t> end;
  /// Of a buffer: the position of the last instruction that changes it.
  std::vector<std::uint32_t> last_change;

  /// Whether `value` is `outer` or within it.
  [[nodiscard]] bool is_within(Value value, Value outer) const {
    return position[value] >= position[outer] && position[value] <= end[outer];
  }
  /// The loop or branch around `value` that is directly within `outer`, or `value` itself.
  [[nodiscard]] Value ancestor_below(Value value, Value outer) const;
};

/// The instructions that use each buffer, in the order of the text.
std::unordered_map<Value, std::vector<Value>> users_of_buffers(const Module& module,
                                                               const Function& function);

/// How many operands of instructions in blocks name each value.
std::vector<std::uint32_t> count_uses(const Function& function);

}  // namespace jrjc::ir
