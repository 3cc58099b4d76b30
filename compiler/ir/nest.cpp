#include "compiler/ir/nest.h"

#include <algorithm>

#include "compiler/ir/dependence.h"

namespace jrjc::ir {

std::int64_t likely_count(const Function& function, Value loop) {
  constexpr std::int64_t guess = 12;
  if (function[loop].op != Op::For) return guess;
  const Value count = function[loop].operands[0];
  const std::int64_t most = function[count].range.high;
  if (function.is_constant(count)) return most;
  // A bound from the program's own sizes suggests a triangle; a huge one says nothing.
  constexpr std::int64_t informative = 100'000;
  return most < informative
             ? std::max<std::int64_t>((std::max<std::int64_t>(function[count].range.low, 0) + most) / 2, 1)
             : std::max(guess, function[count].range.low);
}

double likely_runs(const Function& function, const Layout& layout, Value value) {
  double runs = 1;
  for (value = layout.parent[value]; value != none; value = layout.parent[value]) {
    if (is_loop(function[value].op)) runs *= static_cast<double>(likely_count(function, value));
  }
  return runs;
}

std::optional<std::vector<Value>> Nests::loops_around(Value value, Value root) const {
  std::vector<Value> loops;
  while (value != root) {
    value = layout_.parent[value];
    const Instruction& outer = function_[value];
    if (outer.op == Op::If) continue;
    if (outer.op != Op::For || layout_.is_within(outer.operands[0], root)) return std::nullopt;
    loops.insert(loops.begin(), value);
  }
  return loops;
}

void Nests::order_for_access(std::vector<Value>& loops) {
  if (loops.size() < 2) return;
  const auto merit = [&](Value loop) {
    if (!is_parallel_.contains(loop)) is_parallel_[loop] = is_parallel(module_, function_, loop);
    return is_parallel_[loop] ? likely_count(function_, loop) : 0;
  };
  const auto best = std::ranges::max_element(loops.rbegin(), loops.rend(), {}, merit).base() - 1;
  std::rotate(best, best + 1, loops.end());
}

Value nest_size(Builder& builder, const std::vector<Value>& loops, const Rename& rename) {
  const auto clamp = [&](Value size) {
    return builder.make(Op::Min, {size, builder.integer(max_elements + 1)});
  };
  Value size = builder.integer(1);
  for (const Value loop : loops) {
    size = clamp(
        builder.multiply(size, clamp(builder.at_least_zero(rename(builder.function[loop].operands[0])))));
  }
  return size;
}

Value nest_position(Builder& builder, const std::vector<Value>& loops, const Rename& rename) {
  Value position = ir::none;
  for (const Value loop : loops) {
    const Value index = rename(loop);
    position =
        position == none
            ? index
            : builder.add(builder.multiply(position, rename(builder.function[loop].operands[0])), index);
  }
  return position == none ? builder.integer(0) : position;
}

void Insertions::apply(Function& function, Block& block) {
  walk_blocks(function, block, [&](Block& inner) {
    Block result;
    const auto take = [&](std::unordered_map<Value, Block>& from, Value value) {
      if (auto node = from.extract(value))
        result.insert(result.end(), node.mapped().begin(), node.mapped().end());
    };
    for (const Value value : inner) {
      take(before_, value);
      result.push_back(value);
      take(after_, value);
    }
    inner = std::move(result);
  });
}

}  // namespace jrjc::ir
