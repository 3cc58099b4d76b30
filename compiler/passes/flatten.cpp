#include "compiler/passes/flatten.h"

#include <algorithm>
#include <unordered_set>

#include "compiler/ir/dependence.h"
#include "compiler/ir/effects.h"

namespace jrjc::passes {
namespace {

using ir::Op;
using ir::Value;

/// Zero unless it is an ascending loop with a constant count.
std::int64_t count_of(const ir::Function& function, Value loop) {
  const ir::Instruction& instruction = function[loop];
  if (instruction.op != Op::For || instruction.payload != 0) return 0;
  return std::max<std::int64_t>(function.as_integer(instruction.operands[0]).value_or(0), 0);
}

/// Whether the two indices are used only as `outer * count of inner + inner`, within positions in buffers.
bool act_as_one(const ir::Function& function, Value outer, Value inner) {
  std::unordered_set<Value> varying = {outer, inner};
  const auto is_joint = [&](Value position) {
    ir::LinearForm form = ir::linear_form(function, position);
    const bool has_ratio = form.terms[outer] == form.terms[inner] * count_of(function, inner);
    return has_ratio && std::ranges::none_of(form.terms, [&](const auto& term) {
             return term.first != outer && term.first != inner && varying.contains(term.first);
           });
  };
  bool holds = true;
  ir::walk(function, function[outer].blocks[0], [&](Value value) {
    const ir::Instruction& step = function[value];
    for (std::size_t position = 0; position < step.operands.size(); ++position) {
      if (!varying.contains(step.operands[position])) continue;
      if (step.op >= Op::Add && step.op <= Op::Multiply) {
        varying.insert(value);
      } else {
        holds &=
            step.op >= Op::Load && step.op <= Op::Accumulate && position == 1 && is_joint(step.operands[1]);
      }
    }
  });
  return holds;
}

/// Turns the outer index into zero, to be followed by the loop's body.
bool flatten(ir::Function& function, Value outer, ir::Block& result) {
  const std::int64_t outer_count = count_of(function, outer);
  if (outer_count == 0 || function[outer].blocks[0].empty()) return false;
  const ir::Block body = function[outer].blocks[0];
  const Value inner = body.back();
  const std::int64_t inner_count = count_of(function, inner);
  if (inner_count == 0 || inner_count > ir::max_elements / outer_count ||
      !std::all_of(body.begin(), body.end() - 1,
                   [&](Value value) { return ir::is_pure(function[value].op); }) ||
      !act_as_one(function, outer, inner))
    return false;
  function[inner].operands[0] = function.integer(outer_count * inner_count);
  function[inner].range.high = outer_count * inner_count - 1;
  ir::make_copy(function, outer, function.integer(0));
  result.push_back(outer);
  result.insert(result.end(), body.begin(), body.end());
  return true;
}

}  // namespace

bool flatten_loops(ir::Function& function) {
  bool changed = false;
  ir::walk_blocks(function, function.body, [&](ir::Block& block) {
    ir::Block result;
    for (const Value value : block) {
      if (flatten(function, value, result)) {
        changed = true;
      } else {
        result.push_back(value);
      }
    }
    block = std::move(result);
  });
  return changed;
}

}  // namespace jrjc::passes
