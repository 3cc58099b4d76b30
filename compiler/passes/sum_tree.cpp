#include "compiler/passes/sum_tree.h"

#include <cmath>

namespace jrjc::passes {

using ir::Instruction;
using ir::Op;
using ir::Value;

void SumTree::for_each_term(Value value, double factor, const std::function<void(Value, double)>& visit,
                            int depth) const {
  const Instruction& node = function_[value];
  if (!is_inner(value, depth)) return visit(value, factor);
  const double scale = node.op == Op::Multiply ? function_.as_real(node.operands[1]).value_or(1)
                       : node.op == Op::Negate ? -1
                                               : 1;
  for_each_term(node.operands[0], factor * scale, visit, depth + 1);
  if (node.op == Op::Add || node.op == Op::Subtract)
    for_each_term(node.operands[1], node.op == Op::Add ? factor : -factor, visit, depth + 1);
}

Value SumTree::rebuild(ir::Builder& builder, Value value, const std::function<bool(Value)>& chosen,
                       int depth) const {
  if (!is_inner(value, depth)) return chosen(value) ? value : ir::none;
  const Instruction& node = function_[value];
  const Value left = rebuild(builder, node.operands[0], chosen, depth + 1);
  if (node.op == Op::Negate) return left == ir::none ? left : builder.negate(left);
  if (node.op == Op::Multiply) return left == ir::none ? left : builder.multiply(left, node.operands[1]);
  const Value right = rebuild(builder, node.operands[1], chosen, depth + 1);
  if (right == ir::none) return left;
  return builder.make(node.op, {left == ir::none ? builder.real(0) : left, right});
}

bool SumTree::is_inner(Value value, int depth) const {
  constexpr int deepest = 64;
  const Instruction& node = function_[value];
  if (value >= uses_.size() || uses_[value] != 1 || depth > deepest ||
      layout_.parent[value] != layout_.parent[user_])
    return false;
  const double factor = node.op == Op::Multiply ? function_.as_real(node.operands[1]).value_or(0) : 0;
  return node.op == Op::Add || node.op == Op::Subtract || node.op == Op::Negate || std::isnormal(factor);
}

std::vector<Value> target_additions(const ir::Function& function) {
  std::vector<Value> additions;
  ir::walk(function, function.body, [&](Value value) {
    if (function[value].op == Op::AddTarget) additions.push_back(value);
  });
  return additions;
}

}  // namespace jrjc::passes
