#include "compiler/passes/counted_loops.h"

#include <algorithm>
#include <optional>
#include <span>
#include <tuple>

#include "compiler/ir/builder.h"
#include "compiler/ir/effects.h"

namespace jrjc::passes {
namespace {

using ir::Instruction;
using ir::Op;
using ir::Value;

/// `while (counter < limit) { ...; counter += 1; ... }`, or the same with `<=`.
struct While {
  Value counter;
  /// The counter as the condition reads it, the condition, and the branch that it decides.
  Value current, condition, branch;
};

bool is_cell(const ir::Function& function, Value buffer) {
  return function[buffer].op == Op::Allocate && function.as_integer(function.size_of(buffer)) == 1;
}

bool is_step(const ir::Function& function, const Instruction& change, Value current) {
  if (change.op == Op::Accumulate) return function.as_integer(change.operands[2]) == 1;
  if (change.op != Op::Store) return false;
  const Instruction& sum = function[change.operands[2]];
  return sum.op == Op::Add && sum.operands[0] == current && function.as_integer(sum.operands[1]) == 1;
}

/// Whether the block changes the counter once, by adding one, whichever way its branches go.
bool steps_once(const ir::Module& module, const ir::Function& function, const ir::Block& block,
                const While& loop) {
  int steps = 0;
  for (const Value value : block) {
    if ((ir::effects_of(module, function, value).use(loop.counter) & ir::Changes) == 0) continue;
    if (!is_step(function, function[value], loop.current)) return false;
    ++steps;
  }
  return steps == 1;
}

std::optional<While> as_while(const ir::Module& module, const ir::Function& function, Value repeat) {
  const ir::Block& body = function[repeat].blocks[0];
  if (body.size() != 5) return std::nullopt;
  const auto& [load, test, choice, store, branch] =
      std::tie(function[body[0]], function[body[1]], function[body[2]], function[body[3]], function[body[4]]);
  const Value flag = function[repeat].operands[0];
  if (load.op != Op::Load || load.kind != ir::Kind::Int || !is_cell(function, load.operands[0]) ||
      (test.op != Op::Less && test.op != Op::LessEqual) || test.operands[0] != body[0] ||
      test.operands[1] == body[0] || choice.op != Op::Select || choice.operands[0] != body[1] ||
      function.as_integer(choice.operands[1]) != 1 || function.as_integer(choice.operands[2]) != 0 ||
      store.op != Op::Store || store.operands[0] != flag || store.operands[2] != body[2] ||
      branch.op != Op::If || branch.operands[0] != body[1] || !branch.blocks[1].empty() ||
      ir::effects_of(module, function, body[4]).use(flag) != 0)
    return std::nullopt;
  const While loop{load.operands[0], body[0], body[1], body[4]};
  return steps_once(module, function, branch.blocks[0], loop) ? std::optional(loop) : std::nullopt;
}

/// What the end of the block leaves in the cell, if it is plain to see.
Value last_stored(const ir::Module& module, const ir::Function& function, const ir::Block& block,
                  Value cell) {
  // The counter is set shortly before its loop, and a longer search would be quadratic.
  constexpr std::ptrdiff_t farthest = 50;
  for (auto value = block.rbegin(); value != block.rend() && value - block.rbegin() < farthest; ++value) {
    if ((ir::effects_of(module, function, *value).use(cell) & ir::Changes) != 0)
      return function[*value].op == Op::Store ? function[*value].operands[2] : ir::none;
  }
  return ir::none;
}

bool is_modest(ir::Range range) {
  return range.low >= -ir::max_elements - 1 && range.high <= ir::max_elements;
}

/// Appends the counted loop, or returns false.
bool rewrite(ir::Builder& b, Value repeat) {
  ir::Function& function = b.function;
  const std::optional<While> loop = as_while(b.module, function, repeat);
  if (!loop) return false;
  const Value start = last_stored(b.module, function, b.block(), loop->counter);
  const Value limit = function[loop->condition].operands[1];
  if (start == ir::none || !is_modest(function[start].range) || !is_modest(function[limit].range))
    return false;
  const Value end = b.add(limit, b.integer(function[loop->condition].op == Op::LessEqual ? 1 : 0));
  const ir::Block& head = function[repeat].blocks[0];
  b.loop(b.at_least_zero(b.subtract(end, start)), [&](Value index) {
    ir::make_copy(function, loop->current, b.add(start, index));
    b.store(loop->counter, b.add(start, index));
    for (const Value value : std::span(head).first(3)) b.append(value);
    for (const Value value : function[loop->branch].blocks[0]) b.append(value);
  });
  b.store(loop->counter, b.make(Op::Max, {start, end}));
  b.store(function[repeat].operands[0], b.integer(0));
  return true;
}

}  // namespace

bool count_while_loops(ir::Module& module, ir::Function& function) {
  bool has_changed = false;
  ir::walk_blocks(function, function.body, [&](ir::Block& block) {
    ir::Block result;
    ir::Builder builder(module, function, result);
    for (const Value value : block) {
      const bool is_counted = function[value].op == Op::Repeat && rewrite(builder, value);
      if (!is_counted) result.push_back(value);
      has_changed |= is_counted;
    }
    block = std::move(result);
  });
  return has_changed;
}

}  // namespace jrjc::passes
