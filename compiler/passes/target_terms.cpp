#include "compiler/passes/target_terms.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "compiler/ir/nest.h"
#include "compiler/passes/dead_code.h"
#include "compiler/passes/stages.h"
#include "compiler/passes/sum_tree.h"

namespace jrjc::passes {
namespace {

using ir::Instruction;
using ir::Kind;
using ir::Op;
using ir::Value;

class Sinking {
 public:
  Sinking(ir::Module& module, ir::Function& function)
      : module_(module),
        function_(function),
        layout_(module, function),
        uses_(ir::count_uses(function)),
        users_(ir::users_of_buffers(module, function)) {}

  /// Returns whether anything changed.
  bool run() {
    bool changed = false;
    for (const Value addition : target_additions(function_)) {
      const SumTree tree(function_, layout_, uses_, addition);
      const Value sum = function_[addition].operands[0];
      std::vector<Value> sunk;
      tree.for_each_term(sum, 1, [&](Value term, double factor) {
        if (!is_gathered_sum(term, addition)) return;
        sunk.push_back(term);
        for (const Value writer : users_[function_[term].operands[0]]) {
          if (writer == term) continue;
          ir::Builder builder(module_, function_, insertions_.before(writer));
          function_[writer] = {
              .op = Op::AddTarget,
              .operands = {builder.multiply(function_[writer].operands.back(), builder.real(factor))}};
        }
      });
      if (sunk.empty()) continue;
      changed = true;
      ir::Builder builder(module_, function_, insertions_.before(addition));
      const Value rest =
          tree.rebuild(builder, sum, [&](Value term) { return std::ranges::count(sunk, term) == 0; });
      function_[addition].operands[0] = rest != ir::none ? rest : builder.real(0);
    }
    insertions_.apply(function_, function_.body);
    return changed;
  }

 private:
  [[nodiscard]] bool same_block(Value a, Value b) const {
    return layout_.parent[a] == layout_.parent[b] && layout_.side[a] == layout_.side[b];
  }

  /// Whether the two are on opposite sides of a branch.
  [[nodiscard]] bool are_exclusive(Value earlier, Value later) const {
    Value common = layout_.parent[later];
    while (common != ir::none && !layout_.is_within(earlier, common)) common = layout_.parent[common];
    return common != ir::none && layout_.side[layout_.ancestor_below(earlier, common)] !=
                                     layout_.side[layout_.ancestor_below(later, common)];
  }

  /// Whether the term is the only reading of a cell, after all that is added to it, and no store discards
  /// anything.
  bool is_gathered_sum(Value term, Value addition) {
    if (function_[term].op != Op::Load || uses_[term] != 1) return false;
    const Value cell = function_[term].operands[0];
    if (function_[cell].op != Op::Allocate || function_.as_integer(function_.size_of(cell)) != 1)
      return false;
    const std::vector<Value>& users = users_[cell];
    constexpr std::size_t most_users = 200;
    if (!same_block(cell, addition) || !same_block(term, addition) || users.back() != term ||
        users.size() > most_users)
      return false;
    for (auto user = users.begin(); *user != term; ++user) {
      const Op op = function_[*user].op;
      if (op == Op::Accumulate) continue;
      if (op != Op::Store && op != Op::Fill) return false;
      for (Value outer = layout_.parent[*user]; outer != layout_.parent[cell];
           outer = layout_.parent[outer]) {
        if (ir::is_loop(function_[outer].op)) return false;
      }
      if (!std::all_of(users.begin(), user, [&](Value earlier) { return are_exclusive(earlier, *user); }))
        return false;
    }
    return true;
  }

  ir::Module& module_;
  ir::Function& function_;
  ir::Layout layout_;
  std::vector<std::uint32_t> uses_;
  std::unordered_map<Value, std::vector<Value>> users_;
  ir::Insertions insertions_;
};

}  // namespace

void sink_target(ir::Module& module, ir::Function& function) {
  while (Sinking(module, function).run()) remove_dead_code(module, function);
}

void split_target(ir::Module& module, ir::Function& function) {
  const ir::Layout layout(module, function);
  const std::vector<std::uint32_t> uses = ir::count_uses(function);
  const std::vector<ir::Stage> stages = find_stages(module, function);
  ir::Insertions insertions;
  for (const Value addition : target_additions(function)) {
    const auto group_of = [&](Value term) {
      Value loop = layout.parent[term];
      while (loop != ir::none && !ir::is_loop(function[loop].op)) loop = layout.parent[loop];
      return std::pair(stages[term], loop);
    };
    // A difference that the user wrote may be of two large numbers, which must meet before they are summed.
    const SumTree tree(function, layout, uses, addition, SumTree::Sums::Relaxed);
    const Value sum = function[addition].operands[0];
    std::set<std::pair<ir::Stage, Value>> groups;
    tree.for_each_term(sum, 1, [&](Value term, double /*factor*/) { groups.insert(group_of(term)); });
    if (groups.size() < 2) continue;
    ir::Builder builder(module, function, insertions.before(addition));
    for (const auto& group : groups) {
      builder.emit(Op::AddTarget, Kind::Void,
                   {tree.rebuild(builder, sum, [&](Value term) { return group_of(term) == group; })});
    }
    function[addition].operands[0] = builder.real(0);
  }
  insertions.apply(function, function.body);
}

void check_target_terms(ir::Module& module, ir::Function& function) {
  ir::Insertions insertions;
  for (const Value addition : target_additions(function)) {
    if (function[addition].payload == 0) continue;
    ir::Builder builder(module, function, insertions.before(addition));
    const Value term = function[addition].operands[0];
    const Value is_finite = builder.less(builder.make(Op::Abs, {term}), builder.real(HUGE_VAL));
    builder.emit(Op::Check, Kind::Void, {is_finite, term}, function[addition].payload);
  }
  insertions.apply(function, function.body);
}

void drop_partials(ir::Function& function) {
  ir::walk(function, function.body, [&](Value value) {
    if (function[value].op == Op::WithPartials) ir::make_copy(function, value, function[value].operands[0]);
  });
}

void drop_constant_partials(const ir::Module& module, ir::Function& function) {
  const std::vector<ir::Stage> stages = find_stages(module, function);
  ir::walk(function, function.body, [&](Value value) {
    Instruction& instruction = function[value];
    if (instruction.op != Op::WithPartials) return;
    std::vector<Value> kept = {instruction.operands[0]};
    for (std::size_t input = 1; input < instruction.operands.size(); input += 2) {
      if (stages[instruction.operands[input]] == ir::Stage::Parameter)
        kept.insert(kept.end(), {instruction.operands[input], instruction.operands[input + 1]});
    }
    instruction.operands = kept;
    if (kept.size() == 1 && stages[kept[0]] != ir::Stage::Parameter) ir::make_copy(function, value, kept[0]);
  });
}

}  // namespace jrjc::passes
