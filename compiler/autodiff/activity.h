#pragma once

#include <span>
#include <vector>

#include "compiler/ir/ir.h"

namespace jrjc::autodiff {

/// What flows into what, among the values and buffers of a function.
class FlowGraph {
 public:
  explicit FlowGraph(std::size_t size) : forward_(size), backward_(size) {}

  void connect(ir::Value from, ir::Value to);
  /// Which values lie on a path from one of `sources` to one of `sinks`.
  [[nodiscard]] std::vector<bool> between(std::vector<ir::Value> sources, std::vector<ir::Value> sinks) const;

 private:
  std::vector<std::vector<ir::Value>> forward_, backward_;
};

/// Whether a derivative flows from the operand at `position` into the instruction.
bool carries_derivative(const ir::Module& module, const ir::Instruction& instruction, std::size_t position);

/// Which values and buffers need adjoints: those that depend on one of `sources` and reach the target or one
/// of the function's outputs. An instruction with no result is active if it, or anything within it, moves
/// adjoints.
std::vector<bool> find_activity(const ir::Module& module, const ir::Function& function,
                                std::span<const ir::Value> sources);

}  // namespace jrjc::autodiff
