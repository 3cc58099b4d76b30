#include "compiler/ir/nan_propagation.h"

#include <algorithm>
#include <cmath>

#include "compiler/ir/effects.h"

namespace jrjc::ir {
namespace {

/// Whether NaN alone, or infinities too, propagate from the operand to the result.
Rejected propagated_by(Op op, std::size_t position) {
  switch (op) {
    case Op::Add:
    case Op::Subtract:
    case Op::Multiply:
    case Op::Negate:
    case Op::Abs:
    case Op::Sqrt:
    case Op::Sin:
    case Op::Cos:
    case Op::Log:
    case Op::Log1p: return Rejected::IfNotFinite;
    case Op::Divide: return position == 0 ? Rejected::IfNotFinite : Rejected::IfNan;
    case Op::Exp:
    case Op::Expm1: return Rejected::IfNan;
    case Op::WithPartials: return position == 0 ? Rejected::IfNotFinite : Rejected::Never;
    default: return Rejected::Never;
  }
}

class Propagation {
 public:
  Propagation(const Module& module, const Function& function, bool counts_checks)
      : rejected(function.size()),
        module_(module),
        function_(function),
        layout_(module, function),
        counts_checks_(counts_checks) {}

  std::vector<Rejected> rejected;

  /// `uncertain` is the innermost loop or branch that may skip the block. Nothing is learnt of values outside
  /// it.
  void visit(const Block& block, Value uncertain) {
    const auto raise = [&](Value value, Rejected level) {
      if (uncertain == none || layout_.is_within(value, uncertain))
        rejected[value] = std::max(rejected[value], level);
    };
    for (auto value = block.rbegin(); value != block.rend(); ++value) {
      const Instruction& instruction = function_[*value];
      const bool always_runs = instruction.op == Op::For && function_[instruction.operands[0]].range.low > 0;
      for (const Block& inner : instruction.blocks) visit(inner, always_runs ? uncertain : *value);
      if (instruction.op == Op::AddTarget) raise(instruction.operands[0], Rejected::IfNotFinite);
      if (counts_checks_ && instruction.op == Op::Check &&
          module_.messages[entry(instruction)].role == Message::Role::Reject) {
        const auto [guarded, level] = guarded_by(function_, instruction.operands[0]);
        raise(guarded, level);
      }
      for (std::size_t position = 0; position < instruction.operands.size(); ++position)
        raise(instruction.operands[position],
              std::min(rejected[*value], propagated_by(instruction.op, position)));
    }
  }

 private:
  const Module& module_;
  const Function& function_;
  Layout layout_;
  bool counts_checks_;
};

}  // namespace

std::pair<Value, Rejected> guarded_by(const Function& function, Value condition) {
  const Instruction& test = function[condition];
  if (test.op == Op::Equal && test.operands[0] == test.operands[1])
    return {test.operands[0], Rejected::IfNan};
  if (test.op == Op::Less && function[test.operands[0]].op == Op::Abs &&
      function.as_real(test.operands[1]) == HUGE_VAL) {
    Value guarded = function[test.operands[0]].operands[0];
    if (function[guarded].op == Op::Negate) guarded = function[guarded].operands[0];
    return {guarded, Rejected::IfNotFinite};
  }
  return {none, Rejected::Never};
}

std::vector<Rejected> find_rejections(const Module& module, const Function& function, bool counts_checks) {
  Propagation analysis(module, function, counts_checks);
  analysis.visit(function.body, none);
  return std::move(analysis.rejected);
}

}  // namespace jrjc::ir
