#include "compiler/passes/log_terms.h"

#include "compiler/ir/nest.h"
#include "compiler/passes/settings.h"
#include "compiler/passes/sum_tree.h"

namespace jrjc::passes {

using ir::Op;
using ir::Value;

void separate_log_terms(ir::Module& module, ir::Function& function) {
  const ir::Layout layout(module, function);
  const std::vector<std::uint32_t> uses = ir::count_uses(function);
  ir::Insertions insertions;
  for (const Value addition : target_additions(function)) {
    if (ir::likely_runs(function, layout, addition) < loop_settings.fewest_log_terms) continue;
    ir::Builder builder(module, function, insertions.before(addition));
    const auto visit = [&](Value term, double factor) {
      const ir::Instruction& logarithm = function[term];
      // Whoever writes log1p wants the digits that adding one would lose.
      const bool may_join =
          logarithm.op == Op::Log || (logarithm.op == Op::Log1p && ir::is_relaxed(logarithm));
      if (!may_join || uses[term] != 1 || layout.parent[term] != layout.parent[addition]) return;
      const Value argument =
          builder.add(logarithm.operands[0], builder.real(logarithm.op == Op::Log ? 0 : 1));
      builder.emit(Op::AddLog, ir::Kind::Void, {argument, builder.real(factor)});
      ir::make_copy(function, term, builder.real(0));
    };
    SumTree(function, layout, uses, addition).for_each_term(function[addition].operands[0], 1, visit);
  }
  insertions.apply(function, function.body);
}

}  // namespace jrjc::passes
