#include "compiler/passes/producers.h"

#include <algorithm>
#include <functional>

namespace jrjc::passes {

using ir::Op;
using ir::Value;

std::vector<Producer> find_producers(const ir::Module& module, const ir::Function& function,
                                     const ir::Layout& layout) {
  std::vector<Producer> producers;
  for (const auto& [buffer, users] : ir::users_of_buffers(module, function)) {
    const auto is_load = [&](Value user) { return function[user].op == Op::Load; };
    const auto last_write = std::find_if_not(users.rbegin(), users.rend(), is_load);
    if (last_write == users.rend()) continue;
    const ir::Instruction& store = function[*last_write];
    const Value loop = layout.parent[*last_write];
    if (store.op != Op::Store || function[loop].op != Op::For || store.operands[1] != loop ||
        layout.parent[loop] != ir::none || last_write == users.rbegin())
      continue;
    const std::int64_t count = function.as_integer(function[loop].operands[0]).value_or(0);
    producers.push_back({loop, count, store.operands[2], {last_write.base(), users.end()}});
  }
  std::ranges::sort(producers, {}, [&](const Producer& each) { return layout.position[each.loads[0]]; });
  return producers;
}

std::optional<ir::Block> steps_of(const ir::Function& function, const ir::Layout& layout,
                                  const Producer& producer, std::size_t most) {
  const std::uint32_t start = layout.position[producer.loop];
  ir::Block steps;
  const std::function<bool(Value)> gather = [&](Value value) {
    if (layout.parent[value] != producer.loop || std::ranges::count(steps, value) > 0) return true;
    const ir::Instruction& step = function[value];
    const bool is_repeatable =
        step.op == Op::Load ? layout.last_change[step.operands[0]] < start : ir::is_pure(step.op);
    if (!is_repeatable || layout.position[value] > start + most * most ||
        !std::ranges::all_of(step.operands, gather))
      return false;
    steps.push_back(value);
    return steps.size() <= most;
  };
  return gather(producer.element) ? std::optional(steps) : std::nullopt;
}

}  // namespace jrjc::passes
