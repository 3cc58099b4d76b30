#include "compiler/autodiff/activity.h"

#include "compiler/ir/effects.h"
#include "stdlib/native/natives.h"

namespace jrjc::autodiff {
namespace {

using ir::Kind;
using ir::Op;
using ir::Value;
using Edges = std::vector<std::vector<Value>>;

bool is_real(Kind kind) { return kind == Kind::Real || kind == Kind::RealBuffer; }

std::vector<bool> reachable(const Edges& edges, std::vector<Value> pending) {
  std::vector<bool> seen(edges.size());
  while (!pending.empty()) {
    const Value value = pending.back();
    pending.pop_back();
    if (seen[value]) continue;
    seen[value] = true;
    pending.insert(pending.end(), edges[value].begin(), edges[value].end());
  }
  return seen;
}

/// Marks writes to active buffers, and the loops and branches around anything active.
bool mark_effects(const ir::Function& function, const ir::Block& block, std::vector<bool>& active) {
  bool any = false;
  for (const Value value : block) {
    const ir::Instruction& instruction = function[value];
    if (instruction.op == Op::Store || instruction.op == Op::Fill)
      active[value] = active[instruction.operands[0]];
    for (const ir::Block& inner : instruction.blocks) {
      if (mark_effects(function, inner, active)) active[value] = true;
    }
    any = any || active[value];
  }
  return any;
}

}  // namespace

void FlowGraph::connect(Value from, Value to) {
  forward_[from].push_back(to);
  backward_[to].push_back(from);
}

std::vector<bool> FlowGraph::between(std::vector<Value> sources, std::vector<Value> sinks) const {
  std::vector<bool> found = reachable(forward_, std::move(sources));
  const std::vector<bool> useful = reachable(backward_, std::move(sinks));
  for (std::size_t value = 0; value < found.size(); ++value) found[value] = found[value] && useful[value];
  return found;
}

bool carries_derivative(const ir::Module& module, const ir::Instruction& instruction, std::size_t position) {
  switch (instruction.op) {
    case Op::WithPartials: return position % 2 == 1;
    case Op::Store:
    case Op::Accumulate: return position == 2;
    case Op::Load:
    case Op::AddTarget:
    case Op::Call: return true;
    case Op::NativeBlock: {
      const ir::Native& native = module.natives[ir::entry(instruction)];
      return position / ir::native_stride >= native.outputs &&
             native::find_block_function(native.name)->reverse != nullptr;
    }
    case Op::Floor:
    case Op::Ceil:
    case Op::Trunc:
    case Op::Round:
    case Op::NativeScalar: return false;
    default: return ir::is_pure(instruction.op) && instruction.kind == Kind::Real;
  }
}

std::vector<bool> find_activity(const ir::Module& module, const ir::Function& function,
                                std::span<const Value> sources) {
  FlowGraph flow(function.size());
  std::vector<Value> sinks(function.parameters.begin(),
                           function.parameters.begin() + static_cast<std::ptrdiff_t>(function.outputs));
  std::vector<Value> calls;
  ir::walk(function, function.body, [&](Value value) {
    const ir::Instruction& instruction = function[value];
    if (instruction.op == Op::AddTarget || instruction.op == Op::Call) sinks.push_back(value);
    if (instruction.op == Op::NativeBlock || instruction.op == Op::Call) calls.push_back(value);
    for (std::size_t position = 0; position < instruction.operands.size(); ++position) {
      const Value operand = instruction.operands[position];
      if (!is_real(function[operand].kind)) continue;
      if (carries_derivative(module, instruction, position)) flow.connect(operand, value);
      if ((ir::use_of(module, function, instruction, position) & ir::Changes) != 0)
        flow.connect(value, operand);
    }
  });

  std::vector<bool> active = flow.between({sources.begin(), sources.end()}, std::move(sinks));
  // A callee expects adjoints for all that it writes, and a function of the IR for all that it reads too.
  for (const Value call : calls) {
    if (!active[call]) continue;
    ir::for_each_use(module, function, function[call], [&](Value buffer, unsigned use) {
      const bool is_expected = (use & ir::Changes) != 0 || function[call].op == Op::Call;
      if (is_expected && function[buffer].kind == Kind::RealBuffer && ir::is_allocation(function[buffer].op))
        active[buffer] = true;
    });
  }
  // A native call that overwrites an active buffer ends the life of its adjoints.
  for (const Value call : calls) {
    ir::for_each_use(module, function, function[call], [&](Value buffer, unsigned use) {
      if (use == ir::Overwrites && active[buffer]) active[call] = true;
    });
  }
  mark_effects(function, function.body, active);
  return active;
}

}  // namespace jrjc::autodiff
