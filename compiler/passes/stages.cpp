#include "compiler/passes/stages.h"

#include <algorithm>

#include "compiler/ir/effects.h"
#include "compiler/ir/range.h"

namespace jrjc::passes {
namespace {

using ir::Op;
using ir::Stage;
using ir::Value;

class StageAnalysis {
 public:
  StageAnalysis(const ir::Module& module, const ir::Function& function, Stage effects, Stage draws)
      : module_(module), function_(function), effects_(effects), draws_(draws), stages_(function.size()) {}

  std::vector<Stage> run() {
    for (const Value parameter : function_.parameters) stages_[parameter] = Stage::Parameter;
    do {
      changed_ = false;
      visit(function_.body, Stage::Data, Stage::Data);
    } while (changed_);
    return std::move(stages_);
  }

 private:
  [[nodiscard]] Stage own_stage(const ir::Instruction& instruction) const {
    switch (instruction.op) {
      case Op::Import:
      case Op::Global: return module_.globals[ir::entry(instruction)].stage;
      case Op::ReadInput: return module_.inputs[ir::entry(instruction)].stage;
      case Op::NativeRandom: return draws_;
      case Op::Say:
      case Op::Call: return effects_;
      case Op::HasInput:
      case Op::Push:
      case Op::Pop:
      case Op::PushBuffer:
      case Op::PopBuffer: return Stage::Parameter;
      default: return Stage::Data;
    }
  }

  void raise(Value value, Stage stage) {
    changed_ |= stage > stages_[value] && ir::is_buffer(function_[value].kind);
    stages_[value] = std::max(stages_[value], stage);
  }

  /// `protection` is the latest stage of the checks of sizes so far: an access that relies on them cannot be
  /// earlier.
  void visit(const ir::Block& block, Stage control, Stage protection) {
    Stage said = Stage::Data;
    for (const Value value : block) {
      const ir::Instruction& instruction = function_[value];
      const Op op = instruction.op;
      Stage stage = std::max(control, own_stage(instruction));
      for (const Value operand : instruction.operands) stage = std::max(stage, stages_[operand]);
      const bool is_access = op >= Op::Load && op <= Op::Accumulate;
      if (is_access ? !ir::is_in_bounds(function_, instruction) : op == Op::NativeBlock || op == Op::Call)
        stage = std::max(stage, protection);
      if (op == Op::Say) said = std::max(said, stage);
      if (op == Op::Check) stage = std::max(stage, said);
      raise(value, stage);
      ir::for_each_use(module_, function_, instruction, [&](Value buffer, unsigned use) {
        if ((use & ir::Changes) != 0) raise(buffer, stage);
      });
      for (const ir::Block& inner : instruction.blocks) visit(inner, stage, protection);
      if (op == Op::Check && module_.messages[ir::entry(instruction)].role == ir::Message::Role::Fault) {
        // Whatever uses a checked index is as late as the index already.
        const ir::Instruction& condition = function_[instruction.operands[0]];
        const bool is_index_check = condition.op == Op::InRange && stages_[condition.operands[0]] == stage;
        protection = std::max(protection, is_index_check ? stages_[condition.operands[1]] : stage);
      }
    }
  }

  const ir::Module& module_;
  const ir::Function& function_;
  Stage effects_;
  Stage draws_;
  std::vector<Stage> stages_;
  bool changed_ = false;
};

}  // namespace

std::vector<Stage> find_stages(const ir::Module& module, const ir::Function& function, Stage effects,
                               Stage draws) {
  return StageAnalysis(module, function, effects, draws).run();
}

bool resolve_stage_queries(const ir::Module& module, ir::Function& function) {
  std::vector<Value> queries;
  ir::walk(function, function.body, [&](Value value) {
    if (function[value].op == Op::Varies) queries.push_back(value);
  });
  if (queries.empty()) return false;
  const std::vector<Stage> stages = find_stages(module, function, Stage::Data, Stage::Data);
  for (const Value query : queries) {
    const bool varies = stages[function[query].operands[0]] == Stage::Parameter;
    ir::make_copy(function, query, function.integer(varies ? 1 : 0));
  }
  return true;
}

}  // namespace jrjc::passes
