#include "compiler/passes/rejections.h"

#include <algorithm>
#include <cmath>

#include "compiler/ir/nan_propagation.h"
#include "compiler/ir/nest.h"
#include "compiler/passes/stages.h"
#include "compiler/passes/sum_tree.h"

namespace jrjc::passes {
namespace {

using ir::Instruction;
using ir::Kind;
using ir::Op;
using ir::Value;

std::int64_t add_plain_rejection(ir::Module& module) {
  module.messages.push_back({.role = ir::Message::Role::Reject, .pieces = {"the point has no density"}});
  return std::ssize(module.messages) - 1;
}

bool is_rejection(const ir::Module& module, const Instruction& instruction) {
  return instruction.op == Op::Check &&
         module.messages[ir::entry(instruction)].role == ir::Message::Role::Reject;
}

template <class Predicate>
bool any_instruction(const ir::Function& function, const Predicate& predicate) {
  bool found = false;
  ir::walk(function, function.body, [&](Value value) { found = found || predicate(function[value]); });
  return found;
}

bool may_print(const ir::Module& module, const Instruction& instruction) {
  return instruction.op == Op::Say || instruction.op == Op::Call ||
         (instruction.op == Op::NativeBlock && module.natives[ir::entry(instruction)].callback);
}

bool is_infinite(const ir::Function& function, Value value) {
  return std::isinf(function.as_real(value).value_or(0));
}

void reject_infinite_choices(ir::Module& module, ir::Function& function, const std::vector<ir::Stage>& stages,
                             std::int64_t message) {
  const ir::Layout layout(module, function);
  const std::vector<std::uint32_t> uses = ir::count_uses(function);
  ir::Insertions insertions;
  for (const Value addition : target_additions(function)) {
    const auto visit = [&](Value term, double /*factor*/) {
      const Instruction& choice = function[term];
      if (choice.op != Op::Select || uses[term] != 1 || stages[choice.operands[0]] != ir::Stage::Parameter)
        return;
      const bool is_first = is_infinite(function, choice.operands[1]);
      if (!is_first && !is_infinite(function, choice.operands[2])) return;
      ir::Builder builder(module, function, insertions.before(addition));
      builder.emit(Op::Check, Kind::Void,
                   {is_first ? builder.invert(choice.operands[0]) : choice.operands[0]}, message);
      ir::make_copy(function, term, choice.operands[is_first ? 2 : 1]);
    };
    SumTree(function, layout, uses, addition).for_each_term(function[addition].operands[0], 1, visit);
  }
  insertions.apply(function, function.body);
}

}  // namespace

void reject_infinite_terms(ir::Module& module, ir::Function& function) {
  if (any_instruction(function, [&](const Instruction& step) { return may_print(module, step); })) return;
  const std::vector<ir::Stage> stages = find_stages(module, function);
  const std::int64_t message = add_plain_rejection(module);
  reject_infinite_choices(module, function, stages, message);

  const auto is_impossible = [&](const ir::Block& side) {
    return side.size() == 1 && function[side[0]].op == Op::AddTarget &&
           is_infinite(function, function[side[0]].operands[0]);
  };
  ir::walk_blocks(function, function.body, [&](ir::Block& block) {
    ir::Block result;
    ir::Builder builder(module, function, result);
    for (const Value value : block) {
      const Instruction& branch = function[value];
      const auto side = std::ranges::find_if(branch.blocks, is_impossible);
      if (branch.op != Op::If || side == branch.blocks.end() ||
          stages[branch.operands[0]] != ir::Stage::Parameter) {
        result.push_back(value);
        continue;
      }
      const bool is_first = side == branch.blocks.begin();
      builder.emit(Op::Check, Kind::Void,
                   {is_first ? builder.invert(branch.operands[0]) : branch.operands[0]}, message);
      const ir::Block& other = branch.blocks[is_first ? 1 : 0];
      result.insert(result.end(), other.begin(), other.end());
    }
    block = std::move(result);
  });
}

void thin_rejections(ir::Module& module, ir::Function& function) {
  const std::int64_t message = add_plain_rejection(module);
  // What follows a dropped check runs on NaN. It must neither show, nor fault, nor fail to end.
  const bool may_drop = !any_instruction(function, [&](const Instruction& step) {
    return may_print(module, step) || step.op == Op::Repeat || step.op == Op::ToInt ||
           (step.op == Op::Check && !is_rejection(module, step));
  });
  const std::vector<ir::Rejected> rejected = ir::find_rejections(module, function, false);
  ir::walk_blocks(function, function.body, [&](ir::Block& block) {
    std::erase_if(block, [&](Value value) {
      Instruction& check = function[value];
      if (!is_rejection(module, check)) return false;
      check.payload = message;
      check.operands.resize(1);
      const auto [guarded, level] = ir::guarded_by(function, check.operands[0]);
      return may_drop && guarded != ir::none && std::max(rejected[guarded], rejected[value]) >= level;
    });
  });
}

}  // namespace jrjc::passes
