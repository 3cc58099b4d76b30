#include "compiler/ir/copy.h"

namespace jrjc::ir {

Value copy_of(Function& function, Value value, const std::unordered_set<Value>& dropped,
              std::unordered_map<Value, Value>& renamed) {
  Instruction same = function[value];
  for (Value& operand : same.operands) {
    if (const auto found = renamed.find(operand); found != renamed.end()) operand = found->second;
  }
  const Value result = renamed[value] = function.add(std::move(same));
  for (Block& block : function[result].blocks) {
    std::erase_if(block, [&](Value inner) { return dropped.contains(inner); });
    for (Value& inner : block) inner = copy_of(function, inner, dropped, renamed);
  }
  return result;
}

}  // namespace jrjc::ir
