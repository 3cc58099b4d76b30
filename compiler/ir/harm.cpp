#include "compiler/ir/harm.h"

#include <algorithm>
#include <cmath>

#include "compiler/ir/effects.h"

namespace jrjc::ir {
namespace {

/// The most harm that an operand's being NaN or infinite is sure to pass on.
Harm carried_by(Op op, std::size_t position) {
  switch (op) {
    case Op::Add:
    case Op::Subtract:
    case Op::Multiply:
    case Op::Negate:
    case Op::Abs:
    case Op::Sqrt:
    case Op::Log:
    case Op::Log1p: return Harm::IfNotFinite;
    case Op::Divide: return position == 0 ? Harm::IfNotFinite : Harm::IfNan;
    case Op::Exp:
    case Op::Expm1: return Harm::IfNan;
    case Op::WithPartials: return position == 0 ? Harm::IfNotFinite : Harm::None;
    default: return Harm::None;
  }
}

class HarmAnalysis {
 public:
  HarmAnalysis(const Module& module, const Function& function, bool counts_checks)
      : harm(function.size()),
        module_(module),
        function_(function),
        layout_(module, function),
        counts_checks_(counts_checks) {}

  std::vector<Harm> harm;

  /// `uncertain` is the innermost loop or branch that may skip the block. Nothing is learnt of values outside
  /// it.
  void visit(const Block& block, Value uncertain) {
    const auto raise = [&](Value value, Harm level) {
      if (uncertain == none || layout_.is_within(value, uncertain))
        harm[value] = std::max(harm[value], level);
    };
    for (auto value = block.rbegin(); value != block.rend(); ++value) {
      const Instruction& instruction = function_[*value];
      const bool always_runs = instruction.op == Op::For && function_[instruction.operands[0]].range.low > 0;
      for (const Block& inner : instruction.blocks) visit(inner, always_runs ? uncertain : *value);
      if (instruction.op == Op::AddTarget) raise(instruction.operands[0], Harm::IfNotFinite);
      if (counts_checks_ && instruction.op == Op::Check &&
          module_.messages[entry(instruction)].role == Message::Role::Reject) {
        const auto [guarded, level] = guarded_by(function_, instruction.operands[0]);
        raise(guarded, level);
      }
      for (std::size_t position = 0; position < instruction.operands.size(); ++position)
        raise(instruction.operands[position], std::min(harm[*value], carried_by(instruction.op, position)));
    }
  }

 private:
  const Module& module_;
  const Function& function_;
  Layout layout_;
  bool counts_checks_;
};

}  // namespace

std::pair<Value, Harm> guarded_by(const Function& function, Value condition) {
  const Instruction& test = function[condition];
  if (test.op == Op::Equal && test.operands[0] == test.operands[1]) return {test.operands[0], Harm::IfNan};
  if (test.op == Op::Less && function[test.operands[0]].op == Op::Abs &&
      function.as_real(test.operands[1]) == HUGE_VAL) {
    Value guarded = function[test.operands[0]].operands[0];
    if (function[guarded].op == Op::Negate) guarded = function[guarded].operands[0];
    return {guarded, Harm::IfNotFinite};
  }
  return {none, Harm::None};
}

std::vector<Harm> find_harm(const Module& module, const Function& function, bool counts_checks) {
  HarmAnalysis analysis(module, function, counts_checks);
  analysis.visit(function.body, none);
  return std::move(analysis.harm);
}

}  // namespace jrjc::ir
