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

  /// `uncertain` is the loop or branch that may skip the block.
  void visit_scope(const Block& block, Value uncertain) {
    Scope scope{.uncertain = uncertain};
    visit(block, scope);
    for (const Value check : scope.checks) {
      const Value guarded = guarded_by(function_, function_[check].operands[0]).first;
      rejected[check] = scope.outside[guarded];
    }
  }

 private:
  /// Code that runs as a whole or not at all. What it shows of values outside it holds only within it.
  struct Scope {
    Value uncertain;
    std::unordered_map<Value, Rejected> outside;
    std::vector<Value> checks;
  };

  void visit(const Block& block, Scope& scope) {
    const auto raise = [&](Value value, Rejected level) {
      if (level == Rejected::Never) return;
      const bool is_inside = scope.uncertain == none || layout_.is_within(value, scope.uncertain);
      Rejected& known = is_inside ? rejected[value] : scope.outside[value];
      known = std::max(known, level);
    };
    for (auto value = block.rbegin(); value != block.rend(); ++value) {
      const Instruction& instruction = function_[*value];
      const bool always_runs = instruction.op == Op::For && function_[instruction.operands[0]].range.low > 0;
      for (const Block& inner : instruction.blocks)
        always_runs ? visit(inner, scope) : visit_scope(inner, *value);
      if (instruction.op == Op::Check) scope.checks.push_back(*value);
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
  analysis.visit_scope(function.body, none);
  return std::move(analysis.rejected);
}

}  // namespace jrjc::ir
