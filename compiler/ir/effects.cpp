#include "compiler/ir/effects.h"

#include <algorithm>
#include <unordered_set>

#include "compiler/ir/range.h"

namespace jrjc::ir {

unsigned use_of(const Module& module, const Function& function, const Instruction& instruction,
                std::size_t position) {
  if (!is_buffer(function[instruction.operands[position]].kind)) return 0;
  switch (instruction.op) {
    case Op::Store:
    case Op::Fill:
    case Op::Resize:
    case Op::ReadInput:
    case Op::PopBuffer: return Overwrites;
    case Op::Accumulate: return Adds;
    case Op::Call:
      return position < module.functions[entry(instruction)].outputs ? Reads | Overwrites : Reads;
    case Op::NativeBlock:
      return position / native_stride < module.natives[entry(instruction)].outputs ? Overwrites : Reads;
    case Op::NativeAdjoint: return position % native_stride == 0 ? Reads : Reads | Overwrites;
    default: return Reads;
  }
}

unsigned Effects::use(Value buffer) const {
  const auto found = uses.find(buffer);
  return found == uses.end() ? 0 : found->second;
}

bool Effects::conflicts_with(const Effects& other) const {
  return std::ranges::any_of(
      uses, [&](const auto& mine) { return in_conflict(mine.second, other.use(mine.first)); });
}

Effects effects_of(const Module& module, const Function& function, Value instruction) {
  Effects effects;
  std::unordered_set<Value> inside;
  walk(function, {instruction}, [&](Value value) {
    const Instruction& step = function[value];
    inside.insert(value);
    for (std::size_t position = 0; position < step.operands.size(); ++position) {
      const Value operand = step.operands[position];
      if (function.is_constant(operand) || inside.contains(operand)) continue;
      effects.inputs.push_back(operand);
      if (const unsigned use = use_of(module, function, step, position)) effects.uses[operand] |= use;
    }
    switch (step.op) {
      case Op::Load:
      case Op::Store:
      case Op::Accumulate: effects.relies_on_checks |= !is_in_bounds(function, step); break;
      case Op::Allocate:
      case Op::For: effects.relies_on_checks |= !function.is_constant(step.operands[0]); break;
      case Op::Check:
        (module.messages[entry(step)].role == Message::Role::Fault ? effects.faults : effects.rejects) = true;
        break;
      case Op::AddTarget:
      case Op::AddLog: effects.adds_target = true; break;
      case Op::NativeBlock: effects.rejects = effects.relies_on_checks = true; break;
      case Op::Resize:
      case Op::Repeat:
      case Op::NativeAdjoint: effects.relies_on_checks = true; break;
      case Op::Call: effects.adds_target = effects.faults = effects.rejects = true; [[fallthrough]];
      case Op::DefineGlobal:
      case Op::Say:
      case Op::Export:
      case Op::ReadInput:
      case Op::NativeRandom:
      case Op::Push:
      case Op::Pop:
      case Op::PushBuffer:
      case Op::PopBuffer: effects.ordered = effects.relies_on_checks = true; break;
      default: break;
    }
  });
  std::ranges::sort(effects.inputs);
  effects.inputs.erase(std::unique(effects.inputs.begin(), effects.inputs.end()), effects.inputs.end());
  return effects;
}

Layout::Layout(const Module& module, const Function& function)
    : parent(function.size()),
      side(function.size()),
      position(function.size()),
      end(function.size()),
      last_change(function.size()) {
  std::uint32_t next = 0;
  const auto visit = [&](const auto& self, const Block& block, Value owner, std::uint8_t which) -> void {
    for (const Value value : block) {
      const Instruction& instruction = function[value];
      parent[value] = owner;
      side[value] = which;
      position[value] = ++next;
      for_each_use(module, function, instruction, [&](Value buffer, unsigned use) {
        if ((use & Changes) != 0) last_change[buffer] = next;
      });
      std::uint8_t inner = 0;
      for (const Block& nested : instruction.blocks) self(self, nested, value, inner++);
      end[value] = next;
    }
  };
  visit(visit, function.body, none, 0);
}

Value Layout::ancestor_below(Value value, Value outer) const {
  while (parent[value] != outer) value = parent[value];
  return value;
}

std::unordered_map<Value, std::vector<Value>> users_of_buffers(const Module& module,
                                                               const Function& function) {
  std::unordered_map<Value, std::vector<Value>> users;
  walk(function, function.body, [&](Value value) {
    for_each_use(module, function, function[value],
                 [&](Value buffer, unsigned /*use*/) { users[buffer].push_back(value); });
  });
  return users;
}

std::vector<std::uint32_t> count_uses(const Function& function) {
  std::vector<std::uint32_t> uses(function.size());
  walk(function, function.body, [&](Value value) {
    for (const Value operand : function[value].operands) ++uses[operand];
  });
  return uses;
}

}  // namespace jrjc::ir
