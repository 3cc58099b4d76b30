#include "compiler/passes/producers.h"

#include <algorithm>
#include <functional>

#include "compiler/ir/copy.h"
#include "compiler/ir/dependence.h"

namespace jrjc::passes {

using ir::Op;
using ir::Value;

namespace {

std::optional<Producer> producer_of(const ir::Function& function, const ir::Layout& layout, Value write) {
  const ir::Instruction& store = function[write];
  if (store.op != Op::Store || layout.parent[write] == ir::none) return std::nullopt;
  ir::LinearForm position = ir::linear_form(function, store.operands[1]);
  Producer producer{.count = 1, .element = store.operands[2]};
  for (Value loop = layout.parent[write]; loop != ir::none; loop = layout.parent[loop]) {
    if (function[loop].op != Op::For || position.terms[loop] != producer.count) return std::nullopt;
    const std::int64_t count = function.as_integer(function[loop].operands[0]).value_or(0);
    if (count < 1 || count > ir::max_elements / producer.count) return std::nullopt;
    producer.count *= count;
    producer.loops.insert(producer.loops.begin(), loop);
  }
  if (position.constant != 0 || position.terms.size() != producer.loops.size()) return std::nullopt;
  return producer;
}

}  // namespace

std::vector<Producer> find_producers(const ir::Module& module, const ir::Function& function,
                                     const ir::Layout& layout) {
  std::vector<Producer> producers;
  for (const auto& [buffer, users] : ir::users_of_buffers(module, function)) {
    const auto is_load = [&](Value user) { return function[user].op == Op::Load; };
    const auto last_write = std::find_if_not(users.rbegin(), users.rend(), is_load);
    if (last_write == users.rend() || last_write == users.rbegin()) continue;
    std::optional<Producer> producer = producer_of(function, layout, *last_write);
    if (!producer) continue;
    producer->loads.assign(last_write.base(), users.end());
    producers.push_back(*std::move(producer));
  }
  std::ranges::sort(producers, {}, [&](const Producer& each) { return layout.position[each.loads[0]]; });
  return producers;
}

std::optional<ir::Block> steps_of(const ir::Function& function, const ir::Layout& layout,
                                  const Producer& producer, std::size_t most) {
  const std::uint32_t start = layout.position[producer.loops.front()];
  ir::Block steps;
  const std::function<bool(Value)> gather = [&](Value value) {
    if (std::ranges::count(producer.loops, layout.parent[value]) == 0 ||
        std::ranges::count(producer.loops, value) > 0 || std::ranges::count(steps, value) > 0)
      return true;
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

Value repeat_steps(ir::Function& function, const Producer& producer, const ir::Block& steps,
                   std::unordered_map<Value, Value> renamed, ir::Block& block) {
  for (const Value step : steps) {
    if (!renamed.contains(step)) block.push_back(ir::copy_of(function, step, {}, renamed));
  }
  return renamed.try_emplace(producer.element, producer.element).first->second;
}

}  // namespace jrjc::passes
