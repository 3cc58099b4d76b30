#include "compiler/passes/sum_tree.h"

#include <cmath>

namespace jrjc::passes {

using ir::Instruction;
using ir::Op;
using ir::Value;

namespace {

/// Bounds the recursion.
constexpr int deepest = 64;
/// A constant that is spread over terms which cancel magnifies the rounding of each, and that of the target
/// while they stand in it. So a large one stays outside its sum.
constexpr double largest_factor = 0x1p10;
/// Keeps a product of constants from underflowing.
constexpr double smallest_factor = 0x1p-100;

}  // namespace

void SumTree::for_each_term(Value value, double factor, const std::function<void(Value, double)>& visit,
                            int depth) const {
  const Instruction& node = function_[value];
  const auto inner = inner_factor(value, factor, depth);
  if (!inner) return visit(value, factor);
  for_each_term(node.operands[0], *inner, visit, depth + 1);
  if (node.op == Op::Add || node.op == Op::Subtract)
    for_each_term(node.operands[1], node.op == Op::Add ? factor : -factor, visit, depth + 1);
}

Value SumTree::rebuild(ir::Builder& builder, Value value, const std::function<bool(Value)>& chosen,
                       double factor, int depth) const {
  const auto inner = inner_factor(value, factor, depth);
  if (!inner) return chosen(value) ? value : ir::none;
  const Instruction& node = function_[value];
  const Value left = rebuild(builder, node.operands[0], chosen, *inner, depth + 1);
  if (node.op == Op::Negate) return left == ir::none ? left : builder.negate(left);
  if (node.op == Op::Multiply)
    return left == ir::none ? left : builder.make(node.op, {left, node.operands[1]}, node.payload);
  const Value right = rebuild(builder, node.operands[1], chosen, factor, depth + 1);
  if (right == ir::none) return left;
  if (left == ir::none) return node.op == Op::Add ? right : builder.negate(right);
  return builder.make(node.op, {left, right}, node.payload);
}

std::optional<double> SumTree::inner_factor(Value value, double factor, int depth) const {
  const Instruction& node = function_[value];
  if (value >= uses_.size() || uses_[value] != 1 || depth > deepest ||
      layout_.parent[value] != layout_.parent[user_])
    return std::nullopt;
  if (node.op == Op::Negate) return -factor;
  if ((node.op == Op::Add || node.op == Op::Subtract) && (sums_ == Sums::All || ir::is_relaxed(node)))
    return factor;
  const double product =
      node.op == Op::Multiply ? factor * function_.as_real(node.operands[1]).value_or(0) : 0;
  if (std::abs(product) >= smallest_factor && std::abs(product) <= largest_factor) return product;
  return std::nullopt;
}

std::vector<Value> target_additions(const ir::Function& function) {
  std::vector<Value> additions;
  ir::walk(function, function.body, [&](Value value) {
    if (function[value].op == Op::AddTarget) additions.push_back(value);
  });
  return additions;
}

}  // namespace jrjc::passes
