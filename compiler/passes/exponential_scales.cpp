#include "compiler/passes/exponential_scales.h"

#include "compiler/ir/nest.h"

namespace jrjc::passes {

using ir::Op;

bool cancel_exponentials(ir::Module& module, ir::Function& function) {
  const ir::Layout layout(module, function);
  ir::Insertions insertions;
  bool has_any = false;
  ir::walk(function, function.body, [&](ir::Value value) {
    if (function[value].op != Op::Log || !ir::is_relaxed(function[value])) return;
    const ir::Instruction& product = function[function[value].operands[0]];
    if (product.op != Op::Multiply && product.op != Op::Divide) return;
    const auto cancels = [&](ir::Value power, ir::Value other) {
      return function[power].op == Op::Exp &&
             ir::likely_runs(function, layout, other) < ir::likely_runs(function, layout, power);
    };
    const ir::Value x = product.operands[0];
    const ir::Value y = product.operands[1];
    if (!cancels(x, y) && !cancels(y, x)) return;
    ir::Builder b(module, function, insertions.before(value));
    const ir::Value left = b.make(Op::Log, {x}, ir::Relaxed);
    const ir::Value right = b.make(Op::Log, {y}, ir::Relaxed);
    ir::make_copy(function, value, product.op == Op::Divide ? b.subtract(left, right) : b.add(left, right));
    has_any = true;
  });
  insertions.apply(function, function.body);
  return has_any;
}

void invert_exponentials(ir::Module& module, ir::Function& function) {
  const std::vector<std::uint32_t> uses = ir::count_uses(function);
  ir::Insertions insertions;
  ir::walk(function, function.body, [&](ir::Value value) {
    ir::Instruction& step = function[value];
    if (step.op != Op::Divide || !ir::is_relaxed(step) || function.as_real(step.operands[0]) != 1) return;
    const ir::Value scale = step.operands[1];
    if (function[scale].op != Op::Exp || uses[scale] != 1) return;
    step.op = Op::Exp;
    step.operands = {
        ir::Builder(module, function, insertions.before(value)).negate(function[scale].operands[0])};
  });
  insertions.apply(function, function.body);
}

}  // namespace jrjc::passes
