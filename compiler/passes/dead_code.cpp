#include "compiler/passes/dead_code.h"

#include "compiler/ir/effects.h"

namespace jrjc::passes {

using ir::Op;
using ir::Value;

void remove_dead_code(const ir::Module& module, ir::Function& function) {
  std::vector<Value> parent(function.size());
  std::vector<std::vector<Value>> writers(function.size());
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
    pending.insert(pending.end(), function[value].operands.begin(), function[value].operands.end());
    pending.insert(pending.end(), writers[value].begin(), writers[value].end());
  }
  ir::walk_blocks(function, function.body, [&](ir::Block& block) {
    std::erase_if(block, [&](Value value) { return !is_live[value]; });
  });
}

}  // namespace jrjc::passes
