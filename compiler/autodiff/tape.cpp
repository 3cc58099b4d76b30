#include "compiler/autodiff/tape.h"

#include <algorithm>

namespace jrjc::autodiff {

using ir::Kind;
using ir::Op;
using ir::Value;

Sweep& Tape::sweep_of(Value value) const {
  const Value owner = function_[value].op == Op::For ? value : layout_.parent[value];
  return **std::ranges::find(sweeps_, owner, &Sweep::owner);
}

Value Tape::root() const {
  const auto first = std::ranges::find(sweeps_, true, &Sweep::is_taped);
  return first == sweeps_.end() ? ir::none : (*first)->owner;
}

bool Tape::is_at_hand(Value value) const { return function_.is_constant(value) || !sweep_of(value).is_taped; }

bool Tape::is_intact(Value buffer, Value user) const {
  if (!is_at_hand(buffer)) return false;
  // The reverse of a taped loop comes after all of its iterations.
  return sweep_of(user).is_taped ? layout_.last_change[buffer] < layout_.position[root()]
                                 : layout_.last_change[buffer] <= layout_.position[user];
}

bool Tape::is_cheap(Value value, int budget) {
  if (is_at_hand(value) || sweep_of(value).recovered.contains(value)) return true;
  const ir::Instruction& instruction = function_[value];
  const bool can_repeat = instruction.op == Op::Load
                              ? is_intact(instruction.operands[0], value)
                              : ir::is_pure(instruction.op) && !ir::is_costly(instruction.op);
  const int left = budget - (instruction.kind == Kind::Int ? 1 : 2);
  return can_repeat && left >= 0 &&
         std::ranges::all_of(instruction.operands, [&](Value operand) { return is_cheap(operand, left); });
}

Value Tape::primal(Value value) {
  if (is_at_hand(value)) return value;
  Sweep& sweep = sweep_of(value);
  if (const auto found = sweep.recovered.find(value); found != sweep.recovered.end()) return found->second;
  constexpr int deepest_recomputation = 8;
  // A sine is saved once, though it may also be a cosine's partial, with or without its sign.
  const ir::Instruction& source = function_[value];
  if (source.op == Op::WithPartials && ir::is_circular(function_[source.operands[0]].op))
    return primal(source.operands[0]);
  if (source.op != Op::Negate && !is_cheap(value, deepest_recomputation))
    return sweep.recovered[value] = save(value, value);
  ir::Instruction copy = function_[value];
  for (Value& operand : copy.operands) operand = primal(operand);
  sweep.prologue.push_back(function_.add(std::move(copy)));
  return sweep.recovered[value] = sweep.prologue.back();
}

Value Tape::save(Value value, Value place) {
  const Kind kind = function_[value].kind;
  const Kind stored = kind == Kind::Bool ? Kind::Int : kind;
  Sweep& sweep = **std::ranges::find(sweeps_, layout_.parent[place], &Sweep::owner);
  const Value outermost = root();
  auto loops = outermost != ir::none ? nests_.loops_around(place, outermost) : std::nullopt;
  ir::Builder reverse(module_, function_, sweep.prologue);
  if (!loops) {
    ir::Builder forward(module_, function_, sweep.pushes);
    forward.emit(Op::Push, Kind::Void, {forward.convert(value, stored)});
    sweep.pops.insert(sweep.pops.begin(), function_.add({.op = Op::Pop, .kind = stored}));
    return reverse.convert(sweep.pops.front(), kind);
  }
  nests_.order_for_access(*loops);
  const ir::Rename same = [](Value other) { return other; };
  ir::Builder start(module_, function_, insertions_.before(outermost));
  const Value array = start.allocate(stored, ir::nest_size(start, *loops, same));
  ir::Builder forward(module_, function_, insertions_.after(place));
  forward.store(array, ir::nest_position(forward, *loops, same), forward.convert(value, stored));
  return reverse.convert(
      reverse.load(array, ir::nest_position(reverse, *loops, [&](Value other) { return primal(other); })),
      kind);
}

}  // namespace jrjc::autodiff
