#include "compiler/passes/dead_stores.h"

#include <algorithm>
#include <set>
#include <utility>

#include "compiler/ir/dependence.h"
#include "compiler/ir/effects.h"

namespace jrjc::passes {
namespace {

using ir::Op;
using ir::Value;

/// The elements of a buffer whose present values will not be read.
struct Dead {
  bool all = false;
  std::set<Value> indices;
};

/// What is dead at a point of a backward walk: what its block has found, over what was dead after the branch.
struct Liveness {
  const Liveness* after = nullptr;
  std::map<Value, Dead> found;

  [[nodiscard]] const Dead& of(Value buffer) const {
    static const Dead nothing;
    const auto entry = found.find(buffer);
    return entry != found.end() ? entry->second : after != nullptr ? after->of(buffer) : nothing;
  }
};

class DeadStores {
 public:
  DeadStores(const ir::Module& module, ir::Function& function) : module_(module), function_(function) {}

  bool changed = false;

  void sweep(ir::Block& block, Liveness& state) {
    for (const Value value : block) {
      if (function_[value].op == Op::Allocate) state.found[value].all = true;
    }
    for (auto value = block.rbegin(); value != block.rend(); ++value) {
      if (!visit(*value, state)) *value = ir::none;
    }
    changed |= std::erase(block, ir::none) > 0;
  }

 private:
  /// Returns whether the instruction stays.
  bool visit(Value value, Liveness& state) {
    ir::Instruction& instruction = function_[value];
    const Op op = instruction.op;
    if (op == Op::Store || op == Op::Accumulate || op == Op::Fill) {
      const Value buffer = instruction.operands[0];
      const Dead& dead = state.of(buffer);
      if (dead.all || (op != Op::Fill && dead.indices.contains(instruction.operands[1]))) return false;
      if (op == Op::Fill) state.found[buffer] = {.all = true};
      if (op == Op::Store) note_store(buffer, instruction.operands[1], state);
      if (op == Op::Accumulate) note_read(buffer, instruction.operands[1], state);
    } else if (op == Op::Load) {
      note_read(instruction.operands[0], instruction.operands[1], state);
    } else if (op == Op::If) {
      visit_branch(instruction, state);
    } else if (ir::is_loop(op)) {
      visit_loop(value, state);
    } else if (ir::is_allocation(op)) {
      state.found.erase(value);
    } else {
      ir::for_each_use(module_, function_, instruction, [&](Value buffer, unsigned use) {
        state.found[buffer] = {.all =
                                   use == ir::Overwrites && (op == Op::NativeBlock || op == Op::ReadInput)};
      });
    }
    return true;
  }

  void note_store(Value buffer, Value index, Liveness& state) const {
    Dead& dead = state.found.try_emplace(buffer, state.of(buffer)).first->second;
    dead.indices.insert(index);
    const Value size = function_.size_of(buffer);
    const auto count = size != ir::none ? function_.as_integer(size) : std::nullopt;
    if (count && *count <= std::ssize(dead.indices)) {
      dead.all = *count == std::ranges::count_if(dead.indices, [&](Value other) {
        const auto position = function_.as_integer(other);
        return position >= 0 && position < count;
      });
    }
  }

  void note_read(Value buffer, Value index, Liveness& state) const {
    if (function_[buffer].op == Op::Global) return;
    Dead& dead = state.found.try_emplace(buffer, state.of(buffer)).first->second;
    constexpr std::int64_t most_listed = 64;
    const Value size = function_.size_of(buffer);
    const std::int64_t count =
        size != ir::none ? function_.as_integer(size).value_or(most_listed + 1) : most_listed + 1;
    if (std::exchange(dead.all, false) && count <= most_listed) {
      for (std::int64_t position = 0; position < count; ++position)
        dead.indices.insert(function_.integer(position));
    }
    std::erase_if(dead.indices, [&](Value other) {
      return other == index || !function_.is_constant(other) || !function_.is_constant(index);
    });
  }

  void visit_branch(ir::Instruction& branch, Liveness& state) {
    Liveness first{.after = &state};
    Liveness second{.after = &state};
    sweep(branch.blocks[0], first);
    sweep(branch.blocks[1], second);
    std::map<Value, Dead> joined;
    for (const Liveness* side : {&first, &second}) {
      for (const auto& [buffer, unused] : side->found) {
        const Dead& a = first.of(buffer);
        const Dead& b = second.of(buffer);
        Dead both = a.all ? b : a;
        if (!b.all) std::erase_if(both.indices, [&](Value index) { return !b.indices.contains(index); });
        joined[buffer] = std::move(both);
      }
    }
    for (auto& [buffer, dead] : joined) state.found[buffer] = std::move(dead);
  }

  void visit_loop(Value loop, Liveness& state) {
    ir::Instruction& instruction = function_[loop];
    Liveness inside;
    if (instruction.op == Op::Repeat) {
      inside.found[instruction.operands[0]] = {};
    } else {
      // What is dead after the loop is dead after each iteration, if no other iteration touches it.
      std::vector<Value> dead;
      for (const auto& [buffer, use] : ir::effects_of(module_, function_, loop).uses) {
        if ((use & ir::Overwrites) != 0 && state.of(buffer).all) dead.push_back(buffer);
      }
      for (const Value buffer : ir::disjoint_buffers(function_, {loop}, std::move(dead)))
        inside.found[buffer].all = true;
    }
    sweep(instruction.blocks[0], inside);
    const ir::Effects effects = ir::effects_of(module_, function_, loop);
    const std::set<Value> overwritten = wholly_overwritten(loop);
    std::vector<Value> scratch;
    for (const auto& [buffer, use] : effects.uses) {
      const bool is_scratch =
          state.of(buffer).all && inside.of(buffer).all && function_[buffer].op == Op::Allocate;
      if (is_scratch && buffer != instruction.operands[0]) {
        scratch.push_back(buffer);
      } else if (use != ir::Overwrites) {
        state.found[buffer] = {};
      } else if (overwritten.contains(buffer)) {
        state.found[buffer] = {.all = true};
      }
    }
    if (!scratch.empty()) make_local(instruction.blocks[0], scratch);
  }

  [[nodiscard]] std::set<Value> wholly_overwritten(Value loop) const {
    const ir::Instruction& instruction = function_[loop];
    std::set<Value> buffers;
    if (instruction.op != Op::For) return buffers;
    for (const Value value : instruction.blocks[0]) {
      const ir::Instruction& store = function_[value];
      if (store.op == Op::Store && store.operands[1] == loop &&
          function_.size_of(store.operands[0]) == instruction.operands[0])
        buffers.insert(store.operands[0]);
    }
    return buffers;
  }

  void make_local(ir::Block& body, const std::vector<Value>& buffers) {
    changed = true;
    std::map<Value, Value> locals;
    for (const Value buffer : buffers) locals[buffer] = function_.add(function_[buffer]);
    ir::walk(function_, body, [&](Value value) {
      for (Value& operand : function_[value].operands) {
        if (const auto local = locals.find(operand); local != locals.end()) operand = local->second;
      }
    });
    ir::Block allocations;
    for (const auto& [buffer, local] : locals) allocations.push_back(local);
    body.insert(body.begin(), allocations.begin(), allocations.end());
  }

  const ir::Module& module_;
  ir::Function& function_;
};

}  // namespace

bool remove_dead_stores(const ir::Module& module, ir::Function& function) {
  Liveness state;
  DeadStores removal(module, function);
  removal.sweep(function.body, state);
  return removal.changed;
}

}  // namespace jrjc::passes
