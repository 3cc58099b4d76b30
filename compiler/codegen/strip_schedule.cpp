#include "compiler/codegen/strip_schedule.h"

#include <algorithm>
#include <map>
#include <unordered_set>

#include "compiler/codegen/settings.h"
#include "compiler/ir/effects.h"
#include "compiler/ir/nest.h"

namespace jrjc::codegen {

using ir::Op;
using ir::Value;

class StripSchedule::Scheduler {
 public:
  Scheduler(const ir::Module& module, const ir::Function& function, const Lanes& lanes, Value loop)
      : module_(module), function_(function), lanes_(lanes), whole_(ir::effects_of(module, function, loop)) {
    result_.places_[loop] = {};
  }

  std::optional<StripSchedule> run(const ir::Block& body) {
    if (!find_controls(body)) return std::nullopt;
    schedule(body, 0);
    if (!choose_passages(body)) return std::nullopt;
    give_arrays(body);
    count_inputs(body);
    return std::move(result_);
  }

 private:
  static constexpr int dear = 1000;

  [[nodiscard]] bool is_function(Value value) const {
    const Op op = function_[value].op;
    return op == Op::AddLog || (ir::is_transcendental(op) && !lanes_.is_uniform(value));
  }

  /// Whether it gives the same whenever it runs.
  [[nodiscard]] bool is_repeatable(Value value) const {
    const ir::Instruction& step = function_[value];
    return ir::is_pure(step.op) || (step.op == Op::Load && whole_.use(step.operands[0]) == ir::Reads);
  }

  [[nodiscard]] bool is_shared(Value value) const {
    const Place* place = result_.place_of(value);
    return place == nullptr || place->passage == Passage::Shared;
  }

  [[nodiscard]] bool initializes(const ir::Instruction& step, Value buffer) const {
    return (step.op == Op::Store || step.op == Op::Fill) && step.operands[0] == buffer &&
           function_[buffer].op == Op::Allocate &&
           std::all_of(step.operands.begin() + 1, step.operands.end(),
                       [&](Value operand) { return function_.is_constant(operand); });
  }

  /// Returns whether the block has a function within it.
  bool find_controls(const ir::Block& block) {
    bool found = false;
    for (const Value value : block) {
      for (const ir::Block& inner : function_[value].blocks) {
        if (find_controls(inner)) controls_.insert(value);
      }
      found = found || is_function(value) || controls_.contains(value);
    }
    return found;
  }

  /// A function runs as early as it can, so that few stages are needed. Effects keep their order. The rest
  /// waits for its first use, so that few values are kept.
  void schedule(const ir::Block& block, std::size_t depth) {
    Stages& own = result_.blocks_[&block];
    std::unordered_map<Value, std::size_t> ready, stages;
    std::unordered_map<Value, std::vector<Value>> inputs;
    std::size_t current = 0;
    std::size_t checked = 0;
    // By buffer. They wait for its first use, as it does.
    std::unordered_map<Value, Value> initializers;
    for (Value last = ir::none; const Value value : block) {
      const Value previous = std::exchange(last, value);
      const ir::Instruction& step = function_[value];
      const ir::Effects effects = ir::effects_of(module_, function_, value);
      Place& place = result_.places_[value] = {.depth = depth};
      const bool is_safe = !effects.relies_on_checks || !whole_.faults;
      if (is_repeatable(value) && is_safe &&
          std::ranges::all_of(step.operands, [&](Value operand) { return is_shared(operand); })) {
        place.passage = Passage::Shared;
        own.shared.push_back(value);
        continue;
      }
      std::size_t earliest = effects.relies_on_checks ? checked : 0;
      for (const Value input : inputs[value] = effects.inputs) earliest = std::max(earliest, ready[input]);
      ready[value] = earliest;
      if (is_function(value)) {
        ready[value] = (stages[value] = earliest) + 1;
      } else if (initializes(step, previous)) {
        initializers[previous] = value;
      } else if (!is_repeatable(value) && step.op != Op::Allocate) {
        ready[value] = stages[value] = current = std::max(current, earliest);
        current += controls_.contains(value) ? 1 : 0;
        if (effects.faults) checked = current;
      }
    }
    for (auto value = block.rbegin(); value != block.rend(); ++value) {
      const auto stage = stages.find(*value);
      if (stage == stages.end()) continue;
      const std::size_t needed = stage->second;
      for (const Value input : inputs[*value]) {
        if (!inputs.contains(input)) continue;
        std::size_t& latest = stages.try_emplace(input, needed).first->second;
        latest = std::min(latest, needed);
      }
      own.stages.resize(std::max(own.stages.size(), needed + 1));
    }
    for (const auto& [buffer, initializer] : initializers) {
      if (stages.contains(buffer)) stages[initializer] = stages.at(buffer);
    }

    for (const Value value : block) {
      if (!stages.contains(value)) continue;
      Stage& stage = own.stages[stages[value]];
      homes_[value] = &stage;
      if (!controls_.contains(value)) {
        (is_function(value) ? stage.functions : stage.plain).push_back(value);
        continue;
      }
      stage.control = value;
      // All the vectors are in the same iteration of an inner loop.
      result_.places_[value].passage = Passage::Shared;
      for (const ir::Block& inner : function_[value].blocks)
        schedule(inner, depth + (result_.is_shared(function_[value]) ? 0 : 1));
    }
  }

  /// Calls `visit` with each stage, in the order that they run.
  template <class Visit>
  void for_each_stage(const ir::Block& block, const Visit& visit) {
    for (Stage& stage : result_.blocks_.at(&block).stages) {
      visit(block, stage);
      if (stage.control == ir::none) continue;
      for (const ir::Block& inner : function_[stage.control].blocks) for_each_stage(inner, visit);
    }
  }

  [[nodiscard]] std::unordered_set<Value> used_in_other_stages(const ir::Block& body) {
    std::unordered_set<Value> found;
    for_each_stage(body, [&](const ir::Block& /*block*/, const Stage& stage) {
      const auto note = [&](Value user) {
        for (const Value operand : function_[user].operands) {
          if (const auto home = homes_.find(operand); home != homes_.end() && home->second != &stage)
            found.insert(operand);
        }
      };
      ir::walk(function_, stage.plain, note);
      std::ranges::for_each(stage.functions, note);
      if (stage.control != ir::none) note(stage.control);
    });
    return found;
  }

  /// The vector operations that would compute the value again.
  [[nodiscard]] int cost_of_repeating(Value value, const std::unordered_map<Value, int>& costs) const {
    const ir::Instruction& step = function_[value];
    const bool is_gather = step.op == Op::Load && std::abs(lanes_.step(step.operands[1]).value_or(2)) > 1;
    if (!is_repeatable(value) || ir::is_costly(step.op) || is_gather) return dear;
    // A gather takes its indices one at a time, which is quickest from where they came.
    int cost = step.kind == ir::Kind::Int ? 0 : 1;
    for (const Value operand : step.operands) cost += costs.contains(operand) ? costs.at(operand) : 0;
    return std::min(cost, dear);
  }

  void recompute(Value value) {
    const auto place = result_.places_.find(value);
    if (!homes_.contains(value) || place->second.passage != Passage::Local) return;
    place->second.passage = Passage::Recomputed;
    for (const Value operand : function_[value].operands) recompute(operand);
  }

  bool choose_passages(const ir::Block& body) {
    const std::unordered_set<Value> crossing = used_in_other_stages(body);
    std::unordered_map<Value, int> costs;
    bool is_possible = true;
    for_each_stage(body, [&](const ir::Block& block, Stage& stage) {
      for (const Value value : stage.plain) {
        const ir::Instruction& step = function_[value];
        costs[value] = cost_of_repeating(value, costs);
        if (!crossing.contains(value)) continue;
        if (costs[value] <= strip_settings.most_repeated_operations) {
          recompute(value);
          continue;
        }
        costs[value] = 1;
        result_.places_[value].passage = Passage::Kept;
        if (step.op != Op::Allocate) continue;
        is_possible = is_possible && is_shared(step.operands[0]);
        result_.other_elements += std::clamp<std::int64_t>(function_[step.operands[0]].range.high, 0,
                                                           vector_settings.most_private_elements);
        result_.blocks_.at(&block).shared.push_back(value);
      }
      for (const Value value : stage.functions) {
        costs[value] = 1;
        result_.places_[value].passage = Passage::Kept;
      }
    });
    return is_possible;
  }

  void count_inputs(const ir::Block& body) {
    std::map<Value, std::int64_t> elements;
    ir::walk(function_, body, [&](Value value) {
      const ir::Instruction& load = function_[value];
      if (load.op != Op::Load || lanes_.is_inside(load.operands[0]) || lanes_.step(load.operands[1]) != 1)
        return;
      std::int64_t& count = elements[load.operands[0]];
      const ir::LinearForm index = ir::linear_form(function_, load.operands[1]);
      const auto inner = std::ranges::find_if(index.terms, [&](const auto& term) {
        return function_[term.first].op == Op::For && lanes_.is_inside(term.first) &&
               lanes_.is_uniform(term.first);
      });
      count =
          inner == index.terms.end() ? count + 1 : std::max(count, ir::likely_count(function_, inner->first));
    });
    for (const auto& [buffer, count] : elements) {
      result_.other_elements += count;
      result_.largest_input =
          std::max(result_.largest_input, function_.as_integer(function_.size_of(buffer)).value_or(0));
    }
  }

  void give_arrays(const ir::Block& body) {
    const auto take = [&](std::int64_t count) {
      return std::exchange(result_.arrays, result_.arrays + count);
    };
    for_each_stage(body, [&](const ir::Block& /*block*/, Stage& stage) {
      std::erase_if(stage.plain, [&](Value value) {
        Place& place = result_.places_[value];
        const bool is_buffer = function_[value].op == Op::Allocate;
        if (place.passage == Passage::Kept && !is_buffer) place.array = take(1);
        return place.passage == Passage::Recomputed || (place.passage == Passage::Kept && is_buffer);
      });
      std::ranges::stable_sort(stage.functions, {}, [&](Value value) {
        const ir::Instruction& step = function_[value];
        return std::pair(step.op, step.op == Op::AddLog ? step.operands[1] : ir::none);
      });
      std::map<Value, std::int64_t> angles;
      std::erase_if(stage.functions, [&](Value value) {
        std::int64_t& array = result_.places_[value].array;
        if (!ir::is_circular(function_[value].op)) {
          array = take(1);
          return false;
        }
        const auto [both, is_new] = angles.try_emplace(function_[value].operands[0], result_.arrays);
        array = is_new ? take(2) : both->second;
        return !is_new;
      });
      if (stage.control != ir::none && !result_.is_shared(function_[stage.control]))
        result_.places_[stage.control].array = take(4);
    });
  }

  const ir::Module& module_;
  const ir::Function& function_;
  const Lanes& lanes_;
  const ir::Effects whole_;
  std::unordered_set<Value> controls_;
  std::unordered_map<Value, const Stage*> homes_;
  StripSchedule result_;
};

std::optional<StripSchedule> StripSchedule::of(const ir::Module& module, const ir::Function& function,
                                               const Lanes& lanes, Value loop) {
  const ir::Block& body = function[loop].blocks[0];
  std::size_t size = 0;
  ir::walk(function, body, [&](Value /*value*/) { ++size; });
  if (size > strip_settings.largest_body) return std::nullopt;
  return Scheduler(module, function, lanes, loop).run(body);
}

const StripSchedule::Place* StripSchedule::place_of(Value value) const {
  const auto found = places_.find(value);
  return found != places_.end() ? &found->second : nullptr;
}

bool StripSchedule::is_shared(const ir::Instruction& control) const {
  const Place* place = place_of(control.operands[0]);
  return place == nullptr || place->passage == Passage::Shared;
}

}  // namespace jrjc::codegen
