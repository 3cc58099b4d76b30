#include "compiler/codegen/lanes.h"

#include <algorithm>

#include "compiler/codegen/settings.h"
#include "compiler/ir/nest.h"

namespace jrjc::codegen {

using ir::Op;
using ir::Value;

Lanes::Lanes(const ir::Module& module, const ir::Function& function, Value loop)
    : function_(function), loop_(loop), is_possible_(ir::is_parallel(module, function, loop)) {
  if (is_possible_) ir::walk(function, function[loop].blocks[0], [&](Value value) { classify(value); });
}

std::optional<std::int64_t> Lanes::step(Value value) const {
  if (value == loop_) return 1;
  const auto found = steps_.find(value);
  return found == steps_.end() ? 0 : found->second;
}

void Lanes::classify(Value value) {
  const ir::Instruction& instruction = function_[value];
  const Op op = instruction.op;
  // Each lane has its own copy of a buffer that the loop allocates, and all copies are made at once.
  const bool has_one_size = op == Op::Allocate && is_uniform(instruction.operands[0]);
  const bool is_supported = ir::is_pure(op) || has_one_size || (op >= Op::Load && op <= Op::For) ||
                            op == Op::If || op == Op::AddTarget || op == Op::AddLog || op == Op::Check;
  is_possible_ &= is_supported && (op != Op::Fill || is_inside(instruction.operands[0]));
  steps_[value] = op == Op::For ? 0 : op == Op::Allocate ? std::nullopt : find_step(instruction);
}

std::optional<std::int64_t> Lanes::find_step(const ir::Instruction& instruction) const {
  const std::vector<Value>& operands = instruction.operands;
  if (std::ranges::all_of(operands, [&](Value operand) { return is_uniform(operand); })) return 0;
  if (instruction.kind != ir::Kind::Int || operands.size() != 2) return std::nullopt;
  if (instruction.op == Op::Quotient || instruction.op == Op::Remainder) {
    const bool is_one_panel =
        function_.as_integer(operands[1]) == ir::panel_rows && starts_panels(operands[0]);
    return is_one_panel ? std::optional<std::int64_t>(instruction.op == Op::Remainder ? 1 : 0) : std::nullopt;
  }
  const auto left = step(operands[0]);
  const auto right = step(operands[1]);
  const auto is_small = [](std::optional<std::int64_t> number) {
    return number >= -ir::max_elements && number <= ir::max_elements;
  };
  if (!is_small(left) || !is_small(right)) return std::nullopt;
  const auto factor = function_.as_integer(operands[1]);
  if (instruction.op == Op::Multiply && is_small(factor)) return left.value_or(0) * factor.value_or(0);
  if (instruction.op == Op::Add) return left.value_or(0) + right.value_or(0);
  if (instruction.op == Op::Subtract) return left.value_or(0) - right.value_or(0);
  return std::nullopt;
}

bool Lanes::starts_panels(Value row) const {
  const ir::LinearForm form = ir::linear_form(function_, row);
  return function_[row].range.low >= 0 && form.constant % ir::panel_rows == 0 && form.terms.contains(loop_) &&
         std::ranges::all_of(form.terms, [&](const auto& term) {
           return term.first == loop_ ? term.second == 1
                                      : term.second % ir::panel_rows == 0 && is_uniform(term.first);
         });
}

std::optional<std::vector<Value>> Lanes::sum_loops(Value accumulation) const {
  std::vector<Value> loops;
  std::int64_t sums = 1;
  for (const auto& [term, factor] : ir::linear_form(function_, function_[accumulation].operands[1]).terms) {
    if (!is_inside(term)) continue;
    if (term == loop_ || function_[term].op != Op::For || is_inside(function_[term].operands[0]))
      return std::nullopt;
    loops.push_back(term);
    sums *= std::min(ir::likely_count(function_, term), vector_settings.most_private_elements + 1);
    if (sums > vector_settings.most_private_elements ||
        function_[loop_].range.high < vector_settings.fewest_iterations_for_sums)
      return std::nullopt;
  }
  return loops;
}

}  // namespace jrjc::codegen
