#include "compiler/passes/single_elements.h"

#include <algorithm>
#include <span>

#include "compiler/ir/copy.h"
#include "compiler/ir/nest.h"

namespace jrjc::passes {
namespace {

using ir::Op;
using ir::Value;

/// In instructions, for all the elements of one buffer.
constexpr std::size_t most_recomputed = 60;

class Recomputation {
 public:
  Recomputation(ir::Module& module, ir::Function& function)
      : module_(module), function_(function), layout_(module, function) {}

  bool run() {
    for (const auto& [buffer, users] : ir::users_of_buffers(module_, function_)) {
      const auto is_load = [&](Value user) { return function_[user].op == Op::Load; };
      const auto last_write = std::find_if_not(users.rbegin(), users.rend(), is_load);
      if (last_write != users.rend()) forward(*last_write, {last_write.base(), users.end()});
    }
    for (const auto& [load, element] : replacements_) ir::make_copy(function_, load, element);
    insertions_.apply(function_, function_.body);
    return !replacements_.empty();
  }

 private:
  /// Appends the instructions of `loop` that make the value. Returns false if they may not be repeated later.
  bool gather(Value value, Value loop, ir::Block& steps) const {
    if (layout_.parent[value] != loop || std::ranges::count(steps, value) > 0) return true;
    const ir::Instruction& step = function_[value];
    const bool is_repeatable = step.op == Op::Load
                                   ? layout_.last_change[step.operands[0]] < layout_.position[loop]
                                   : ir::is_pure(step.op) && !ir::is_costly(step.op);
    if (!is_repeatable ||
        layout_.position[value] > layout_.position[loop] + most_recomputed * most_recomputed ||
        !std::ranges::all_of(step.operands, [&](Value operand) { return gather(operand, loop, steps); }))
      return false;
    steps.push_back(value);
    return steps.size() <= most_recomputed;
  }

  void forward(Value write, std::span<const Value> loads) {
    const ir::Instruction& store = function_[write];
    const Value loop = layout_.parent[write];
    if (store.op != Op::Store || function_[loop].op != Op::For || store.operands[1] != loop ||
        layout_.parent[loop] != ir::none)
      return;
    const std::int64_t count = function_.as_integer(function_[loop].operands[0]).value_or(0);
    std::vector<Value> single;
    std::ranges::copy_if(loads, std::back_inserter(single), [&](Value load) {
      const std::int64_t index = function_.as_integer(function_[load].operands[1]).value_or(-1);
      return index >= 0 && index < count && layout_.position[load] > layout_.end[loop];
    });
    ir::Block steps;
    if (single.empty() || !gather(store.operands[2], loop, steps) ||
        single.size() * steps.size() > most_recomputed)
      return;
    for (const Value load : single) {
      std::unordered_map<Value, Value> renamed = {{loop, function_[load].operands[1]}};
      for (const Value step : steps)
        insertions_.before(load).push_back(ir::copy_of(function_, step, {}, renamed));
      replacements_.emplace_back(load,
                                 renamed.try_emplace(store.operands[2], store.operands[2]).first->second);
    }
  }

  ir::Module& module_;
  ir::Function& function_;
  const ir::Layout layout_;
  ir::Insertions insertions_;
  std::vector<std::pair<Value, Value>> replacements_;
};

}  // namespace

bool recompute_single_elements(ir::Module& module, ir::Function& function) {
  return Recomputation(module, function).run();
}

}  // namespace jrjc::passes
