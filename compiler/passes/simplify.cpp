#include "compiler/passes/simplify.h"

#include <algorithm>
#include <array>
#include <unordered_set>

#include "compiler/ir/effects.h"
#include "compiler/ir/range.h"
#include "compiler/passes/known_memory.h"
#include "compiler/passes/placement.h"
#include "compiler/passes/settings.h"

namespace jrjc::passes {
namespace {

using ir::Instruction;
using ir::Kind;
using ir::Op;
using ir::Value;

constexpr std::size_t too_large = 1 << 20;

class Simplifier : PlacingBuilder {
 public:
  Simplifier(ir::Module& module, const ir::Function& old, ir::Function& result)
      : PlacingBuilder(module, result), old_(old), mapped_(old.size()), memory_(result) {}

  void run() {
    function.name = old_.name;
    function.outputs = old_.outputs;
    function.is_callback = old_.is_callback;
    for (const Value parameter : old_.parameters) {
      mapped_[parameter] = function.add_parameter(old_[parameter].kind, old_.is_resizable(parameter));
      function[mapped_[parameter]].operands = operands_of(old_[parameter]);
    }
    copy(old_.body);
  }

 private:
  /// The stores of a branch that is becoming selections, by buffer and index.
  using Held = std::map<std::pair<Value, Value>, Value>;

  Value mapped(Value value) {
    return old_.is_constant(value) ? function.constant(old_[value].kind, old_[value].payload)
                                   : mapped_[value];
  }

  std::vector<Value> operands_of(const Instruction& instruction) {
    std::vector<Value> operands(instruction.operands.size());
    std::ranges::transform(instruction.operands, operands.begin(),
                           [&](Value operand) { return mapped(operand); });
    return operands;
  }

  void copy(const ir::Block& block) {
    for (const Value value : block) mapped_[value] = copy(value, old_[value], operands_of(old_[value]));
  }

  Value copy(Value value, const Instruction& instruction, std::vector<Value> operands) {
    if (ir::is_pure(instruction.op))
      return make(instruction.op, instruction.kind, std::move(operands), instruction.payload);
    switch (instruction.op) {
      case Op::Load: return read(operands[0], operands[1]);
      case Op::Store: write(operands[0], operands[1], operands[2]); return ir::none;
      case Op::Accumulate: add_to(operands[0], operands[1], operands[2]); return ir::none;
      case Op::For: copy_counted(value, operands[0]); return ir::none;
      case Op::If: copy_branch(instruction, operands[0]); return ir::none;
      case Op::Repeat:
        append(
            function.add({.op = Op::Repeat, .operands = operands, .blocks = {loop_body(value, ir::none)}}));
        return ir::none;
      case Op::Allocate: {
        const ir::Range size = function[operands[0]].range;
        if (in_loop() && size.low >= 0 && size.high <= simplify_settings.most_padded_elements)
          operands[0] = integer(size.high);
        break;
      }
      case Op::AddTarget:
        if (function.as_real(operands[0]) == 0) return ir::none;
        break;
      case Op::Check:
        if (known_truth(operands[0]) == true) return ir::none;
        assume(operands[0], true);
        break;
      default: break;
    }
    const Value result = emit(instruction.op, instruction.kind, std::move(operands), instruction.payload);
    const Instruction& made = function[result];
    ir::for_each_use(module, function, made, [&](Value buffer, unsigned use) {
      if ((use & ir::Changes) != 0)
        memory_.note_fill(buffer, made.op == Op::Fill ? made.operands[1] : ir::none);
    });
    return result;
  }

  // Memory

  [[nodiscard]] bool is_read_only(Value buffer) const {
    const auto inputs = function.parameters.begin() + static_cast<std::ptrdiff_t>(function.outputs);
    return function[buffer].op == Op::Global ||
           std::find(inputs, function.parameters.end(), buffer) != function.parameters.end();
  }

  Value read(Value buffer, Value index) {
    for (auto held = held_.rbegin(); held != held_.rend(); ++held) {
      if (const auto found = held->find({buffer, index}); found != held->end()) return found->second;
    }
    Instruction load{.op = Op::Load, .kind = ir::element_kind(kind_of(buffer)), .operands = {buffer, index}};
    if (function[buffer].op == Op::Global && load.kind == Kind::Real) {
      if (const auto bits = module.globals[ir::entry(function[buffer])].constant)
        return function.constant(Kind::Real, *bits);
    }
    if (function[buffer].op == Op::Global && load.kind == Kind::Int) {
      load.range = ir::range_of(module, function, load);
      if (const auto step = module.globals[ir::entry(function[buffer])].step)
        return add(multiply(index, integer(*step)), integer(load.range.low));
    }
    if (is_read_only(buffer) && ir::is_in_bounds(function, load)) return place(std::move(load));
    if (const Value known = memory_.find(buffer, index)) return known;
    const Value value = function.add(std::move(load));
    append(value);
    memory_.note_load(buffer, index, value);
    return value;
  }

  [[nodiscard]] bool is_load_of(Value value, Value buffer, Value index) const {
    return function[value].op == Op::Load && function[value].operands[0] == buffer &&
           function[value].operands[1] == index;
  }

  void write(Value buffer, Value index, Value value) {
    if (!held_.empty()) {
      held_.back()[{buffer, index}] = value;
      return;
    }
    const Value before = memory_.find(buffer, index);
    if (before == value) return;
    const auto terms =
        in_loop() && is_load_of(before, buffer, index) ? increments(before, value) : std::nullopt;
    if (terms) {
      for (const Value term : *terms) accumulate(buffer, index, term);
    } else {
      store(buffer, index, value);
    }
    memory_.note_store(buffer, index, value);
  }

  /// The terms that, added to `before` one after another, round to `after`, where that is plain to see.
  std::optional<std::vector<Value>> increments(Value before, Value after, int depth = 0) {
    constexpr int deepest = 4;
    const Instruction& step = function[after];
    if (after == before) return std::vector<Value>();
    if (depth == deepest) return std::nullopt;
    const auto within = [&](std::size_t position) {
      return increments(before, step.operands[position], depth + 1);
    };
    if (step.op == Op::Add || step.op == Op::Subtract) {
      for (std::size_t side = 0; side < (step.op == Op::Add ? 2 : 1); ++side) {
        auto terms = within(side);
        if (!terms) continue;
        const Value other = step.operands[1 - side];
        terms->push_back(step.op == Op::Add ? other : negate(other));
        return terms;
      }
    } else if (step.op == Op::Select) {
      auto first = within(1);
      auto second = first ? within(2) : std::nullopt;
      if (!first || !second) return std::nullopt;
      const std::size_t count = std::max(first->size(), second->size());
      first->resize(count, function.additive_identity(step.kind));
      second->resize(count, function.additive_identity(step.kind));
      std::ranges::transform(*first, *second, first->begin(),
                             [&](Value a, Value b) { return select(step.operands[0], a, b); });
      return first;
    }
    return std::nullopt;
  }

  void add_to(Value buffer, Value index, Value term) {
    if (term == zero(kind_of(term))) return;
    if (!held_.empty()) return write(buffer, index, add(read(buffer, index), term));
    const Value before = memory_.find(buffer, index);
    // An element that was only read here may belong to a sum over a loop, which must stay a sum.
    const bool is_local = before != ir::none && !is_load_of(before, buffer, index) && !sums_.contains(before);
    const Value after = before != ir::none ? add(before, term) : ir::none;
    if (is_local) return write(buffer, index, after);
    accumulate(buffer, index, term);
    memory_.note_store(buffer, index, after);
    sums_.insert(after);
  }

  // Loops

  ir::Block loop_body(Value loop, Value index) {
    ir::walk(old_, old_[loop].blocks[0], [&](Value value) {
      ir::for_each_use(module, old_, old_[value], [&](Value buffer, unsigned use) {
        if ((use & ir::Changes) != 0 && mapped_[buffer] != ir::none)
          memory_.note_fill(mapped_[buffer], ir::none);
      });
    });
    mapped_[loop] = index;
    memory_.enter_block();
    ir::Block body = scope(index, true, [&] { copy(old_[loop].blocks[0]); });
    memory_.leave_block();
    return body;
  }

  /// The size of the block with its loops unrolled.
  [[nodiscard]] std::size_t unrolled_size(const ir::Block& block) const {
    std::size_t size = block.size();
    for (const Value value : block) {
      const Instruction& instruction = old_[value];
      std::int64_t copies = 1;
      if (ir::is_loop(instruction.op)) copies = old_[instruction.operands[0]].range.high;
      if (copies > simplify_settings.most_inner_copies) return too_large;
      for (const ir::Block& inner : instruction.blocks)
        size += static_cast<std::size_t>(std::max<std::int64_t>(copies, 0)) * unrolled_size(inner);
    }
    return std::min(size, too_large);
  }

  void copy_counted(Value loop, Value count) {
    const Instruction& instruction = old_[loop];
    const std::int64_t most = function[count].range.high;
    if (most <= 0) return;
    const bool is_tiny = most <= simplify_settings.most_guarded_copies &&
                         unrolled_size(instruction.blocks[0]) <= simplify_settings.largest_guarded_body;
    if ((most == 1 || is_tiny) && !function.is_constant(count)) {
      for (std::int64_t copy_number = 0; copy_number < most; ++copy_number) {
        mapped_[loop] = integer(instruction.payload != 0 ? most - 1 - copy_number : copy_number);
        copy_branch({.blocks = {instruction.blocks[0], {}}}, less(mapped_[loop], count));
      }
      return;
    }
    const std::int64_t copies = function.as_integer(count).value_or(too_large);
    if (copies == 1 || (copies <= (in_loop() || function.is_callback ? simplify_settings.most_inner_copies
                                                                     : simplify_settings.most_outer_copies) &&
                        static_cast<std::size_t>(copies) * unrolled_size(instruction.blocks[0]) <=
                            simplify_settings.most_unrolled_instructions)) {
      for (std::int64_t copy_number = 0; copy_number < copies; ++copy_number) {
        mapped_[loop] = integer(instruction.payload != 0 ? copies - 1 - copy_number : copy_number);
        copy(instruction.blocks[0]);
      }
      return;
    }
    const Value index = start_loop(count, instruction.payload != 0);
    ir::Block body = loop_body(loop, index);
    if (body.empty()) return;
    function[index].blocks.push_back(std::move(body));
    append(index);
  }

  // Branches

  /// How many instructions the branch has, if all may run whichever way it goes.
  [[nodiscard]] std::size_t speculated_size(const Instruction& branch) const {
    std::size_t size = 0;
    for (const ir::Block& block : branch.blocks) {
      for (const Value value : block) {
        const Instruction& step = old_[value];
        const bool is_access = step.op >= Op::Load && step.op <= Op::Accumulate;
        const bool is_fixed = is_access && old_.is_constant(step.operands[1]) &&
                              old_.size_of(step.operands[0]) != ir::none &&
                              old_.is_constant(old_.size_of(step.operands[0]));
        const bool is_data = step.op == Op::Load && old_[step.operands[0]].op == Op::Global;
        const bool is_cheap = is_access ? (is_fixed || is_data) && ir::is_in_bounds(old_, step)
                                        : ir::is_pure(step.op) && !ir::is_costly(step.op);
        size += step.op == Op::If ? speculated_size(step) : is_cheap ? 1 : too_large;
        if (size > simplify_settings.most_speculated_instructions) return too_large;
      }
    }
    return size;
  }

  void copy_as_selections(const Instruction& branch, Value condition) {
    std::array<Held, 2> sides;
    for (std::size_t side = 0; side < 2; ++side) {
      held_.emplace_back();
      copy(branch.blocks[side]);
      sides.at(side) = std::move(held_.back());
      held_.pop_back();
    }
    Held all = sides[0];
    all.insert(sides[1].begin(), sides[1].end());
    for (const auto& [place, unused] : all) {
      const auto [buffer, index] = place;
      const auto on = [&, &key = place](const Held& side) {
        return side.contains(key) ? side.at(key) : read(key.first, key.second);
      };
      const Value if_true = on(sides[0]);
      write(buffer, index, select(condition, if_true, on(sides[1])));
    }
  }

  void copy_branch(const Instruction& branch, Value condition) {
    if (const auto truth = known_truth(condition)) return copy(branch.blocks[*truth ? 0 : 1]);
    if (speculated_size(branch) <= simplify_settings.most_speculated_instructions)
      return copy_as_selections(branch, condition);
    std::array<ir::Block, 2> blocks;
    std::array<KnownMemory::Changes, 2> changes;
    for (std::size_t side = 0; side < 2; ++side) {
      memory_.enter_block();
      blocks.at(side) = scope(condition, false, [&] {
        assume(condition, side == 0);
        copy(branch.blocks[side]);
      });
      changes.at(side) = memory_.leave_block();
    }
    memory_.join(changes[0], changes[1]);
    Builder::branch(condition, std::move(blocks[0]), std::move(blocks[1]));
  }

  const ir::Function& old_;
  std::vector<Value> mapped_;
  KnownMemory memory_;
  std::vector<Held> held_;
  /// Values known for elements that are being accumulated.
  std::unordered_set<Value> sums_;
};

}  // namespace

void simplify(ir::Module& module, ir::Function& function) {
  ir::Function result;
  Simplifier(module, function, result).run();
  function = std::move(result);
}

}  // namespace jrjc::passes
