#include "compiler/passes/carry.h"

#include <algorithm>
#include <ranges>
#include <unordered_set>
#include <utility>

#include "compiler/ir/dependence.h"
#include "compiler/ir/nest.h"
#include "compiler/ir/range.h"

namespace jrjc::passes {
namespace {

using ir::Instruction;
using ir::Op;
using ir::Value;

class Carrying {
 public:
  Carrying(ir::Module& module, ir::Function& function)
      : module_(module), function_(function), layout_(module, function) {}

  bool run() {
    std::vector<Value> loops;
    ir::walk(function_, function_.body, [&](Value value) {
      const Instruction& loop = function_[value];
      if (loop.op == Op::For && function_[loop.operands[0]].range.low > 1) loops.push_back(value);
    });
    for (const Value loop : loops) {
      std::map<Value, std::vector<Value>> users;
      ir::walk(function_, function_[loop].blocks[0], [&](Value value) {
        ir::for_each_use(module_, function_, function_[value], [&](Value buffer, unsigned /*use*/) {
          if (function_[buffer].kind == ir::Kind::RealBuffer && !layout_.is_within(buffer, loop))
            users[buffer].push_back(value);
        });
      });
      for (const auto& [buffer, accesses] : users) carry(loop, accesses);
    }
    insertions_.apply(function_, function_.body);
    for (const auto& [loop, load] : carried_) shorten_chain(loop, load);
    return !carried_.empty();
  }

 private:
  /// Whether the index is the loop's own, plus what is the same in every iteration.
  [[nodiscard]] bool follows(Value loop, const ir::LinearForm& index) const {
    return index.terms.contains(loop) && std::ranges::all_of(index.terms, [&](const auto& term) {
             return term.first == loop ? term.second == 1 : !layout_.is_within(term.first, loop);
           });
  }

  /// Whether only branches stand between the access and the loop.
  [[nodiscard]] bool runs_at_most_once(Value access, Value loop) const {
    Value outer = layout_.parent[access];
    while (function_[outer].op == Op::If) outer = layout_.parent[outer];
    return outer == loop;
  }

  /// `accesses` are all that the loop does with one buffer, in order.
  void carry(Value loop, const std::vector<Value>& accesses) {
    // By the constant in the index: the loads that come before any write, and the writes.
    std::map<std::int64_t, std::vector<Value>> loads, writes;
    std::optional<ir::LinearForm> common;
    for (const Value value : accesses) {
      const Instruction& access = function_[value];
      if (access.op < Op::Load || access.op > Op::Accumulate || !runs_at_most_once(value, loop)) return;
      const ir::LinearForm index = ir::linear_form(function_, access.operands[1]);
      if (!common) common = index;
      if (index.terms != common->terms || !follows(loop, index)) return;
      if (access.op != Op::Load) {
        writes[index.constant].push_back(value);
      } else if (!writes.contains(index.constant)) {
        loads[index.constant].push_back(value);
      }
    }
    const Value size = function_.size_of(function_[accesses.front()].operands[0]);
    const std::int64_t direction = function_[loop].payload != 0 ? -1 : 1;
    for (const auto& [offset, reads] : loads) {
      const auto written = writes.find(offset + direction);
      if (written != writes.end() && size != ir::none && function_[size].range.low > 0)
        pass_in_cell(loop, reads, written->second);
    }
  }

  /// The element that `access` would touch at that value of the loop's index. An access within a branch may
  /// never run with an index that is out of bounds, and any element will do then.
  Value element(ir::Builder& b, Value access, Value loop, Value position) {
    const Value buffer = function_[access].operands[0];
    const ir::LinearForm form = ir::linear_form(function_, function_[access].operands[1]);
    Value index = b.integer(form.constant);
    for (const auto& [term, factor] : form.terms)
      index = b.add(index, b.multiply(term == loop ? position : term, b.integer(factor)));
    const Value last = b.subtract(function_.size_of(buffer), b.integer(1));
    return b.load(buffer, b.make(Op::Min, {b.at_least_zero(index), last}));
  }

  void pass_in_cell(Value loop, const std::vector<Value>& loads, const std::vector<Value>& writes) {
    const ir::Block& body = function_[loop].blocks[0];
    ir::Builder before(module_, function_, insertions_.before(loop));
    const Value first = function_[loop].payload != 0
                            ? before.subtract(function_[loop].operands[0], before.integer(1))
                            : before.integer(0);
    const Value cell = before.cell(element(before, loads.front(), loop, first));
    const Value next = before.cell(before.real(0));
    if (std::ranges::none_of(writes, [&](Value write) { return layout_.parent[write] == loop; })) {
      ir::Builder start(module_, function_, insertions_.before(body.front()));
      start.store(next, element(start, writes.front(), loop, loop));
    }
    for (const Value write : writes) {
      ir::Builder b(module_, function_, insertions_.before(write));
      Instruction& store = function_[write];
      if (store.op == Op::Accumulate) {
        store.operands[2] = b.add(b.load(store.operands[0], store.operands[1]), store.operands[2]);
        store.op = Op::Store;
      }
      b.store(next, store.operands[2]);
    }
    ir::Builder end(module_, function_, insertions_.after(body.back()));
    end.store(cell, end.load(next));
    for (const Value load : loads) {
      function_[load].operands = {cell, before.integer(0)};
      carried_.emplace_back(loop, load);
    }
  }

  /// (carried p) q becomes carried (p q), whose inner product need not wait for the iteration before.
  void shorten_chain(Value loop, Value load) {
    std::unordered_set<Value> late = {load};
    const auto is_product = [&](Value value) {
      const Instruction& step = function_[value];
      return (step.op == Op::Scale || (step.op == Op::Multiply && ir::is_relaxed(step))) &&
             late.contains(step.operands[0]) && !late.contains(step.operands[1]);
    };
    ir::Block& body = function_[loop].blocks[0];
    // What only goes to a sum holds nothing up.
    std::unordered_set<Value> awaited;
    for (const Value value : std::views::reverse(body)) {
      if (function_[value].op == Op::Accumulate ||
          (ir::is_pure(function_[value].op) && !awaited.contains(value)))
        continue;
      ir::walk(function_, {value}, [&](Value user) {
        awaited.insert(function_[user].operands.begin(), function_[user].operands.end());
      });
    }
    ir::Builder builder(module_, function_, body);
    for (const Value value : std::exchange(body, {})) {
      Instruction& step = function_[value];
      if (awaited.contains(value) && is_product(value) && is_product(step.operands[0]) &&
          function_[step.operands[0]].op == step.op) {
        const std::vector<Value>& inner = function_[step.operands[0]].operands;
        step.operands = {inner[0], builder.make(step.op, {inner[1], step.operands[1]}, ir::Relaxed)};
      }
      if (std::ranges::any_of(step.operands, [&](Value operand) { return late.contains(operand); }))
        late.insert(value);
      builder.append(value);
    }
  }

  ir::Module& module_;
  ir::Function& function_;
  ir::Layout layout_;
  ir::Insertions insertions_;
  /// Each loop, and its load of a cell.
  std::vector<std::pair<Value, Value>> carried_;
};

}  // namespace

bool carry_recurrences(ir::Module& module, ir::Function& function) {
  return Carrying(module, function).run();
}

}  // namespace jrjc::passes
