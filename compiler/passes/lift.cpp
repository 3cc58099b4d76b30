#include "compiler/passes/lift.h"

#include <algorithm>
#include <unordered_set>

#include "compiler/ir/effects.h"
#include "compiler/ir/range.h"
#include "compiler/passes/stages.h"

namespace jrjc::passes {

using ir::Op;
using ir::Value;

void lift_early_values(const ir::Module& module, ir::Function& function) {
  // What stands in a late branch is late, so an early operand is outside it already.
  const std::vector<ir::Stage> stages = find_stages(module, function);
  std::unordered_set<Value> lifted;
  const auto is_early = [&](Value value) {
    return stages[value] != ir::Stage::Parameter || lifted.contains(value);
  };
  ir::walk_blocks(function, function.body, [&](ir::Block& block) {
    ir::Block result;
    for (const Value value : block) {
      if (function[value].op == Op::If && stages[value] == ir::Stage::Parameter) {
        for (ir::Block& side : function[value].blocks) {
          std::erase_if(side, [&](Value inner) {
            const ir::Instruction& step = function[inner];
            const bool is_safe = step.op == Op::Load ? function[step.operands[0]].op == Op::Global &&
                                                           ir::is_in_bounds(function, step)
                                                     : ir::is_pure(step.op);
            if (!is_safe || !std::ranges::all_of(step.operands, is_early)) return false;
            lifted.insert(inner);
            result.push_back(inner);
            return true;
          });
        }
      }
      result.push_back(value);
    }
    block = std::move(result);
  });
}

}  // namespace jrjc::passes
