#include "compiler/passes/whole_copies.h"

#include <algorithm>
#include <optional>
#include <unordered_set>

#include "compiler/ir/effects.h"

namespace jrjc::passes {
namespace {

using ir::Op;
using ir::Value;

struct Copy {
  Value from, to;
};

/// If the instruction is a loop that copies all of one buffer to another, and both are allocated in its
/// block.
std::optional<Copy> as_copy(const ir::Function& function, const ir::Layout& layout, Value loop) {
  if (function[loop].op != Op::For || function[loop].blocks[0].size() != 2) return std::nullopt;
  const Value element = function[loop].blocks[0][0];
  const ir::Instruction& load = function[element];
  const ir::Instruction& store = function[function[loop].blocks[0][1]];
  if (load.op != Op::Load || store.op != Op::Store || load.operands[1] != loop || store.operands[1] != loop ||
      store.operands[2] != element || load.operands[0] == store.operands[0])
    return std::nullopt;
  for (const Value buffer : {load.operands[0], store.operands[0]}) {
    if (function[buffer].op != Op::Allocate || function.size_of(buffer) != function[loop].operands[0] ||
        layout.parent[buffer] != layout.parent[loop] || layout.side[buffer] != layout.side[loop])
      return std::nullopt;
  }
  return Copy{load.operands[0], store.operands[0]};
}

}  // namespace

bool remove_whole_copies(const ir::Module& module, ir::Function& function) {
  const ir::Layout layout(module, function);
  const auto users = ir::users_of_buffers(module, function);
  std::unordered_map<Value, Value> renamed;
  std::unordered_set<Value> removed;
  ir::walk(function, function.body, [&](Value loop) {
    const std::optional<Copy> copy = as_copy(function, layout, loop);
    if (!copy || !layout.is_within(users.at(copy->from).back(), loop)) return;
    const std::vector<Value>& later = users.at(copy->to);
    const auto first = std::ranges::find_if(later, [&](Value user) { return function[user].op != Op::Fill; });
    if (!layout.is_within(*first, loop)) return;
    removed.insert(later.begin(), first);
    removed.insert({loop, copy->to});
    const auto earlier = renamed.find(copy->from);
    const Value source = earlier != renamed.end() ? earlier->second : copy->from;
    renamed[copy->to] = source;
  });
  if (removed.empty()) return false;
  ir::walk_blocks(function, function.body, [&](ir::Block& block) {
    std::erase_if(block, [&](Value value) { return removed.contains(value); });
    for (const Value value : block) {
      for (Value& operand : function[value].operands) {
        if (const auto found = renamed.find(operand); found != renamed.end()) operand = found->second;
      }
    }
  });
  return true;
}

}  // namespace jrjc::passes
