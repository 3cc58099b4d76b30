#include "compiler/passes/dead_code.h"

#include "compiler/ir/effects.h"

namespace jrjc::passes {

using ir::Op;
using ir::Value;

bool remove_dead_code(const ir::Module& module, ir::Function& function) {
  std::vector<Value> parent(function.size());
  std::unordered_map<Value, std::vector<Value>> writers;
  std::vector<Value> pending;
  ir::walk(function, function.body, [&](Value value) {
    const ir::Instruction& instruction = function[value];
    for (const ir::Block& block : instruction.blocks) {
      for (const Value inner : block) parent[inner] = value;
    }
    const Op op = instruction.op;
    if ((op >= Op::Call && op != Op::HasInput && op != Op::HasStack) || op == Op::DefineGlobal)
      pending.push_back(value);
    ir::for_each_use(module, function, instruction, [&](Value buffer, unsigned use) {
      if ((use & ir::Changes) == 0) return;
      const bool escapes = function[buffer].op == Op::Parameter || function[buffer].op == Op::DefineGlobal;
      (escapes ? pending : writers[buffer]).push_back(value);
    });
  });

  std::vector<bool> is_live(function.size());
  while (!pending.empty()) {
    const Value value = pending.back();
    pending.pop_back();
    if (is_live[value]) continue;
    is_live[value] = true;
    pending.push_back(parent[value]);
    for (const Value operand : function[value].operands) {
      if (!is_live[operand]) pending.push_back(operand);
    }
    if (!ir::is_buffer(function[value].kind)) continue;
    pending.insert(pending.end(), writers[value].begin(), writers[value].end());
  }
  std::size_t removed = 0;
  ir::walk_blocks(function, function.body, [&](ir::Block& block) {
    removed += std::erase_if(block, [&](Value value) { return !is_live[value]; });
  });
  return removed > 0;
}

}  // namespace jrjc::passes
