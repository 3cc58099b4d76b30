#include "compiler/passes/interchange.h"

#include <algorithm>

#include "compiler/ir/nest.h"
#include "compiler/ir/range.h"
#include "compiler/passes/settings.h"

namespace jrjc::passes {
namespace {

using ir::Instruction;
using ir::Op;
using ir::Value;

/// The accumulation that ends the inner loop, if the nest does nothing else that is costly or has an effect.
Value sole_accumulation(const ir::Function& function, Value outer) {
  if (function[outer].op != Op::For || function[outer].blocks[0].empty()) return ir::none;
  const ir::Block& body = function[outer].blocks[0];
  const Value inner = body.back();
  if (function[inner].op != Op::For || function[inner].blocks[0].empty()) return ir::none;
  const std::int64_t elements = function.as_integer(function[inner].operands[0]).value_or(0);
  const Value last = function[inner].blocks[0].back();
  const Instruction& sum = function[last];
  if (elements < loop_settings.fewest_interchanged_elements || sum.op != Op::Accumulate ||
      sum.operands[1] != inner || !ir::is_in_bounds(function, sum))
    return ir::none;
  bool is_plain = true;
  bool reads_data = false;
  ir::walk(function, body, [&](Value value) {
    const Instruction& step = function[value];
    if (value == inner || value == last) return;
    is_plain &= step.op == Op::Load ? step.operands[0] != sum.operands[0]
                                    : ir::is_pure(step.op) && !ir::is_costly(step.op);
    reads_data |=
        step.kind == ir::Kind::Real && step.op == Op::Load && function[step.operands[0]].op == Op::Global;
  });
  return is_plain && reads_data ? last : ir::none;
}

/// Returns the loop that is now outside. Each element's sum is kept in a cell.
Value interchange(ir::Module& module, ir::Function& function, Value outer, Value accumulation) {
  ir::Block& terms = function[outer].blocks[0];
  const Value inner = terms.back();
  ir::Block& elements = function[inner].blocks[0];
  terms.pop_back();
  terms.insert(terms.end(), elements.begin(), elements.end());
  elements.clear();

  ir::Builder b(module, function, elements);
  std::vector<Value>& operands = function[accumulation].operands;
  const Value vector = operands[0];
  const Value cell = b.cell(b.load(vector, inner));
  operands[0] = cell;
  operands[1] = b.integer(0);
  b.append(outer);
  b.store(vector, inner, b.load(cell));
  return inner;
}

}  // namespace

bool interchange_loops(ir::Module& module, ir::Function& function) {
  const ir::Layout layout(module, function);
  bool changed = false;
  ir::walk_blocks(function, function.body, [&](ir::Block& block) {
    for (Value& value : block) {
      const Value accumulation = sole_accumulation(function, value);
      // A vector from outside the block may be a sum over a loop around it, which must stay a sum.
      if (accumulation == ir::none ||
          layout.parent[function[accumulation].operands[0]] != layout.parent[value] ||
          function[function[accumulation].operands[0]].op != Op::Allocate)
        continue;
      value = interchange(module, function, value, accumulation);
      changed = true;
    }
  });
  return changed;
}

}  // namespace jrjc::passes
