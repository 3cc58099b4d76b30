#include "compiler/passes/exponential_scales.h"

#include "compiler/ir/nest.h"

namespace jrjc::passes {

using ir::Op;

void invert_exponentials(ir::Module& module, ir::Function& function) {
  const std::vector<std::uint32_t> uses = ir::count_uses(function);
  ir::Insertions insertions;
  ir::walk(function, function.body, [&](ir::Value value) {
    ir::Instruction& step = function[value];
    if (step.op != Op::Divide || !ir::is_relaxed(step) || function.as_real(step.operands[0]) != 1) return;
    const ir::Value scale = step.operands[1];
    if (function[scale].op != Op::Exp || uses[scale] != 1) return;
    step.op = Op::Exp;
    step.operands = {ir::Builder(module, function, insertions.before(value)).negate(function[scale].operands[0])};
  });
  insertions.apply(function, function.body);
}

}  // namespace jrjc::passes
