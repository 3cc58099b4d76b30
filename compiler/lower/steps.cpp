#include "compiler/lower/steps.h"

#include "compiler/ir/effects.h"

namespace jrjc::lower {

std::set<Value> stepped_positions(const Context& context, Value point) {
  const ir::Function& function = context.function;
  std::vector<Value> pending = context.stepped;
  std::map<Value, std::vector<Value>> writers;
  ir::walk(function, function.body, [&](Value value) {
    // What a recursive function does with its arguments is not looked into.
    if (function[value].op == ir::Op::Call) pending.push_back(value);
    ir::for_each_use(context.module, function, function[value], [&](Value buffer, unsigned use) {
      if ((use & ir::Changes) != 0) writers[buffer].push_back(value);
    });
  });

  std::set<Value> positions;
  std::vector<bool> seen(function.size());
  while (!pending.empty()) {
    const Value value = pending.back();
    pending.pop_back();
    if (seen[value]) continue;
    seen[value] = true;
    const std::vector<Value>& operands = function[value].operands;
    if (function[value].op == ir::Op::Load && operands[0] == point) positions.insert(operands[1]);
    pending.insert(pending.end(), operands.begin(), operands.end());
    pending.insert(pending.end(), writers[value].begin(), writers[value].end());
  }
  return positions;
}

}  // namespace jrjc::lower
