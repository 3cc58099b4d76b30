#include "compiler/passes/single_elements.h"

#include <algorithm>

#include "compiler/ir/nest.h"
#include "compiler/passes/producers.h"

namespace jrjc::passes {

using ir::Value;

bool recompute_single_elements(ir::Module& module, ir::Function& function) {
  // In instructions, for all the elements of one buffer.
  constexpr std::size_t most_recomputed = 60;
  const ir::Layout layout(module, function);
  ir::Insertions insertions;
  std::vector<std::pair<Value, Value>> replacements;
  for (Producer& producer : find_producers(module, function, layout)) {
    const Value loop = producer.loops.front();
    std::erase_if(producer.loads, [&](Value load) {
      const std::int64_t index = function.as_integer(function[load].operands[1]).value_or(-1);
      return index < 0 || index >= producer.count || layout.is_within(load, loop);
    });
    if (producer.loads.empty() || producer.loops.size() > 1) continue;
    const auto steps = steps_of(function, layout, producer, most_recomputed);
    if (!steps || producer.loads.size() * steps->size() > most_recomputed ||
        std::ranges::any_of(*steps, [&](Value step) { return ir::is_costly(function[step].op); }))
      continue;
    for (const Value load : producer.loads) {
      replacements.emplace_back(load,
                                repeat_steps(function, producer, *steps, {{loop, function[load].operands[1]}},
                                             insertions.before(load)));
    }
  }
  for (const auto& [load, element] : replacements) ir::make_copy(function, load, element);
  insertions.apply(function, function.body);
  return !replacements.empty();
}

}  // namespace jrjc::passes
