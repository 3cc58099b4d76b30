#include "compiler/passes/hoist.h"

#include <algorithm>
#include <unordered_set>

#include "compiler/ir/builder.h"
#include "compiler/ir/effects.h"

namespace jrjc::passes {
namespace {

using ir::Op;
using ir::Value;

class LoopHoisting {
 public:
  LoopHoisting(ir::Module& module, ir::Function& function, Value loop)
      : module_(module),
        function_(function),
        loop_(loop),
        body_(function[loop].blocks[0]),
        whole_(ir::effects_of(module, function, loop)) {
    for (const Value value : body_) effects_.push_back(ir::effects_of(module, function, value));
    varying_.insert(loop);
    for (const auto& [buffer, use] : whole_.uses) {
      if ((use & ir::Changes) != 0) varying_.insert(buffer);
    }
    while (mark_varying()) {
    }
  }

  /// Appends to `outer` what leaves the loop, and the loop.
  void move_to(ir::Block& outer) {
    ir::Block moved;
    ir::Builder builder(module_, function_, moved);
    const Value count = function_[loop_].operands[0];
    bool needs_iteration = false;
    for (std::size_t position = 0; position < body_.size(); ++position) {
      const Value value = body_[position];
      if (varying_.contains(value)) continue;
      const ir::Effects& effects = effects_[position];
      needs_iteration |=
          effects.faults || effects.rejects || effects.relies_on_checks || is_repeated_term(value);
      if (is_repeated_term(value)) {
        Value& term = function_[value].operands.back();
        term = builder.multiply(term, builder.convert(count, builder.kind_of(term)));
      }
      moved.push_back(value);
    }
    std::erase_if(body_, [&](Value value) { return !varying_.contains(value); });
    moved.push_back(loop_);
    if (needs_iteration && function_[loop_].op == Op::For && function_[count].range.low < 1) {
      ir::Builder guard(module_, function_, outer);
      guard.branch(guard.less(guard.integer(0), count), std::move(moved), {});
    } else {
      outer.insert(outer.end(), moved.begin(), moved.end());
    }
  }

 private:
  [[nodiscard]] bool is_repeated_term(Value value) const {
    const ir::Instruction& instruction = function_[value];
    return function_[loop_].op == Op::For &&
           (instruction.op == Op::AddTarget ||
            (instruction.op == Op::Accumulate && whole_.use(instruction.operands[0]) == ir::Adds));
  }

  /// Returns whether it found more that varies.
  bool mark_varying() {
    const std::size_t before = varying_.size();
    ir::Effects staying;
    for (std::size_t position = 0; position < body_.size(); ++position) {
      const Value value = body_[position];
      const ir::Effects& effects = effects_[position];
      const bool is_term = is_repeated_term(value);
      const bool stays =
          varying_.contains(value) || effects.ordered || (effects.adds_target && !is_term) ||
          std::ranges::any_of(effects.inputs,
                              [&](Value input) {
                                return varying_.contains(input) && !(is_term && effects.use(input) != 0);
                              }) ||
          // It must not pass what protects it, change which failure is met, or alter what has been read.
          (effects.relies_on_checks && staying.faults) || (effects.faults && staying.rejects) ||
          ((effects.faults || effects.rejects) && staying.ordered) ||
          (!is_term && effects.conflicts_with(staying));
      if (!stays) continue;
      varying_.insert(value);
      for (const auto& [buffer, use] : effects.uses) {
        staying.uses[buffer] |= use;
        if ((use & ir::Changes) != 0) varying_.insert(buffer);
      }
      // A check within a nested block protects nothing outside it.
      staying.faults |= effects.faults && function_[value].op == Op::Check && !protects_only_varying(value);
      staying.rejects |= effects.rejects && function_[value].op == Op::If;
      staying.ordered |= effects.ordered;
    }
    return varying_.size() != before;
  }

  /// A check of a varying index against a fixed size says nothing of an access that does not vary.
  [[nodiscard]] bool protects_only_varying(Value check) const {
    const ir::Instruction& condition = function_[function_[check].operands[0]];
    return condition.op == Op::InRange && varying_.contains(condition.operands[0]) &&
           !varying_.contains(condition.operands[1]);
  }

  ir::Module& module_;
  ir::Function& function_;
  Value loop_;
  ir::Block& body_;
  ir::Effects whole_;
  std::vector<ir::Effects> effects_;
  std::unordered_set<Value> varying_;
};

}  // namespace

void hoist_invariants(ir::Module& module, ir::Function& function) {
  ir::walk_blocks(function, function.body, [&](ir::Block& block) {
    ir::Block result;
    for (const Value value : block) {
      if (ir::is_loop(function[value].op)) {
        LoopHoisting(module, function, value).move_to(result);
      } else {
        result.push_back(value);
      }
    }
    block = std::move(result);
  });
}

}  // namespace jrjc::passes
