#include "compiler/passes/constant_globals.h"

namespace jrjc::passes {

void note_constant_globals(ir::Module& module, const ir::Function& function) {
  std::unordered_map<ir::Value, std::size_t> exported;
  for (const ir::Value value : function.body) {
    const ir::Instruction& instruction = function[value];
    if (instruction.op != ir::Op::Export) continue;
    const ir::Value scalar = instruction.operands[0];
    ir::Global& global = module.globals[ir::entry(instruction)];
    global.range = function[scalar].range;
    if (function.is_constant(scalar)) global.constant = function[scalar].payload;
    if (const auto [first, is_new] = exported.try_emplace(scalar, ir::entry(instruction)); !is_new)
      global.same_as = first->second;
  }
}

}  // namespace jrjc::passes
