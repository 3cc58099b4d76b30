#include "compiler/passes/fuse.h"

#include <algorithm>
#include <set>
#include <tuple>
#include <unordered_set>

#include "compiler/ir/dependence.h"
#include "compiler/ir/effects.h"
#include "compiler/passes/settings.h"

namespace jrjc::passes {
namespace {

using ir::Effects;
using ir::Op;
using ir::Value;

class Fusion {
 public:
  Fusion(const ir::Module& module, ir::Function& function, bool joins_siblings)
      : module_(module), function_(function), joins_siblings_(joins_siblings) {}

  void run(ir::Block& block) {
    for (std::size_t second = 0; second < block.size(); ++second) {
      if (function_[block[second]].op != Op::For) continue;
      if (function_[block[second]].payload != 0 && shape(block[second]).is_parallel)
        function_[block[second]].payload = 0;
      for (std::size_t first = second; first-- > 0 && second - first < loop_settings.farthest_producer;) {
        if (const auto fused = try_fusing(block, first, second)) first = second = *fused;
      }
    }
    for (const Value value : block) {
      for (ir::Block& inner : function_[value].blocks) run(inner);
    }
  }

 private:
  struct Shape {
    std::size_t size = 0;
    bool is_parallel = false;
    /// It has no loop or branch, and each access is to one element or to the next in each iteration.
    bool is_streaming = true;
  };

  const Shape& shape(Value loop) {
    const auto [found, is_new] = shapes_.try_emplace(loop);
    Shape& own = found->second;
    if (!is_new) return own;
    ir::walk(function_, function_[loop].blocks[0], [&](Value value) {
      const ir::Instruction& step = function_[value];
      ++own.size;
      own.is_streaming = own.is_streaming && step.blocks.empty();
      if (step.op < Op::Load || step.op > Op::Accumulate) return;
      for (const auto& [term, factor] : ir::linear_form(function_, step.operands[1]).terms)
        own.is_streaming =
            own.is_streaming && (term == loop || std::ranges::count(function_[loop].blocks[0], term) == 0);
    });
    own.is_parallel = ir::is_parallel(module_, function_, loop);
    return own;
  }

  const Effects& effects(Value value) {
    const auto found = effects_.find(value);
    return found != effects_.end() ? found->second
                                   : effects_[value] = ir::effects_of(module_, function_, value);
  }

  /// Whether they run through the same elements of some buffer.
  bool are_siblings(Value first, Value second) {
    const auto is_simple = [&](Value loop) {
      return shape(loop).is_streaming && shape(loop).is_parallel && !effects(loop).faults;
    };
    if (!is_simple(first) || !is_simple(second) ||
        shape(first).size + shape(second).size > loop_settings.largest_sibling_body)
      return false;
    const auto streams = [&](Value loop) {
      std::set<std::tuple<Value, std::int64_t, std::int64_t, std::map<Value, std::int64_t>>> found;
      for (const Value value : function_[loop].blocks[0]) {
        const ir::Instruction& step = function_[value];
        if (step.op < Op::Load || step.op > Op::Accumulate) continue;
        ir::LinearForm index = ir::linear_form(function_, step.operands[1]);
        if (const auto own = index.terms.extract(loop))
          found.emplace(step.operands[0], own.mapped(), index.constant, index.terms);
      }
      return found;
    };
    return std::ranges::any_of(
        streams(first), [others = streams(second)](const auto& stream) { return others.contains(stream); });
  }

  bool can_share_iterations(Value producer, Value consumer) {
    const ir::Instruction& first = function_[producer];
    const ir::Instruction& second = function_[consumer];
    if (first.op != Op::For || first.operands != second.operands || first.payload != second.payload)
      return false;
    const Effects& written = effects(producer);
    const Effects& read = effects(consumer);
    std::vector<Value> shared;
    for (const auto& [buffer, use] : read.uses) {
      if (ir::in_conflict(use, written.use(buffer))) shared.push_back(buffer);
    }
    if (written.ordered || read.ordered) return false;
    if (shared.empty()) return joins_siblings_ && are_siblings(producer, consumer);
    // A recurrence would keep the other loop from being vectorised.
    return shape(producer).size + shape(consumer).size <= loop_settings.largest_fused_body &&
           shape(producer).is_parallel == shape(consumer).is_parallel &&
           ir::disjoint_buffers(function_, {producer, consumer}, shared) == shared;
  }

  /// Returns where the joined loop stands.
  std::optional<std::size_t> try_fusing(ir::Block& block, std::size_t first, std::size_t second) {
    const Value producer = block[first];
    const Value consumer = block[second];
    if (!can_share_iterations(producer, consumer)) return std::nullopt;

    // What lies between goes before the joined loop, or after it if it depends on the producer.
    ir::Block before;
    ir::Block after;
    Effects late;
    std::unordered_set<Value> late_values;
    const auto follows_after = [&](Value value) {
      const Effects& own = effects(value);
      return own.conflicts_with(late) ||
             std::ranges::any_of(own.inputs, [&](Value input) { return late_values.contains(input); });
    };
    for (std::size_t position = first + 1; position < second; ++position) {
      const Value value = block[position];
      const Effects& own = effects(value);
      const bool is_late = own.conflicts_with(effects(producer)) || follows_after(value);
      if (own.ordered || (is_late && own.faults && function_[value].op == Op::Check)) return std::nullopt;
      (is_late ? after : before).push_back(value);
      if (!is_late) continue;
      late_values.insert(value);
      for (const auto& [buffer, use] : own.uses) late.uses[buffer] |= use;
    }
    if (follows_after(consumer)) return std::nullopt;

    const ir::Block& tail = function_[consumer].blocks[0];
    ir::walk(function_, tail,
             [&](Value value) { std::ranges::replace(function_[value].operands, consumer, producer); });
    ir::Block& body = function_[producer].blocks[0];
    body.insert(body.end(), tail.begin(), tail.end());
    effects_.erase(producer);
    shapes_.erase(producer);

    const std::size_t place = first + before.size();
    before.push_back(producer);
    before.insert(before.end(), after.begin(), after.end());
    std::ranges::copy(before, block.begin() + static_cast<std::ptrdiff_t>(first));
    block.erase(block.begin() + static_cast<std::ptrdiff_t>(second));
    return place;
  }

  const ir::Module& module_;
  ir::Function& function_;
  bool joins_siblings_;
  std::unordered_map<Value, Effects> effects_;
  std::unordered_map<Value, Shape> shapes_;
};

}  // namespace

void fuse_loops(const ir::Module& module, ir::Function& function) {
  Fusion(module, function, false).run(function.body);
}

void fuse_siblings(const ir::Module& module, ir::Function& function) {
  Fusion(module, function, true).run(function.body);
}

}  // namespace jrjc::passes
