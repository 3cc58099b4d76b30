#include "compiler/passes/tabulate.h"

#include <algorithm>
#include <tuple>

#include "compiler/ir/nest.h"
#include "compiler/passes/settings.h"

namespace jrjc::passes {
namespace {

using ir::Instruction;
using ir::Op;
using ir::Value;

/// The operand of a costly function of one real.
Value costly_argument(const ir::Function& function, const Instruction& instruction) {
  const bool is_reciprocal = instruction.op == Op::Divide && function.as_real(instruction.operands[0]) == 1;
  return is_reciprocal || (instruction.op >= Op::Sqrt && instruction.op <= Op::Log1p)
             ? instruction.operands.back()
             : ir::none;
}

struct Table {
  ir::Range elements{ir::max_elements, -1};
  double reads = 0;
  std::vector<Value> users;
};

void tabulate_before(ir::Module& module, ir::Function& function, const ir::Layout& layout, Value loop,
                     ir::Insertions& insertions) {
  const ir::Effects effects = ir::effects_of(module, function, loop);
  std::map<std::tuple<Value, Op, std::int64_t>, Table> tables;
  ir::walk(function, function[loop].blocks[0], [&](Value value) {
    const Instruction& load = function[costly_argument(function, function[value])];
    if (load.op != Op::Load || effects.use(load.operands[0]) != ir::Reads) return;
    const Value size = function.size_of(load.operands[0]);
    if (size == ir::none || !function.is_constant(size)) return;
    const ir::Range index = function[load.operands[1]].range;
    Table& table = tables[{load.operands[0], function[value].op, function[value].payload}];
    table.elements = {std::min(table.elements.low, std::max<std::int64_t>(index.low, 0)),
                      std::max(table.elements.high, std::min(index.high, function[size].payload - 1))};
    table.reads += ir::likely_runs(function, layout, value);
    table.users.push_back(value);
  });

  for (const auto& [key, table] : tables) {
    const std::int64_t count = table.elements.high - table.elements.low + 1;
    if (count < 1 || table.reads < loop_settings.fewest_reads_per_element * static_cast<double>(count))
      continue;
    ir::Builder b(module, function, insertions.before(loop));
    const Value first = b.integer(table.elements.low);
    const Value results = b.allocate(ir::Kind::Real, b.integer(count));
    const Value source = std::get<0>(key);
    Instruction operation = function[table.users[0]];
    b.loop(b.integer(count), [&](Value index) {
      operation.operands.back() = b.load(source, b.add(index, first));
      b.store(results, index, b.make(operation.op, operation.operands, operation.payload));
    });
    for (const Value user : table.users) {
      // The table is read where the buffer was, and so after the same checks.
      const Value load = function[user].operands.back();
      ir::Builder at_load(module, function, insertions.after(load));
      ir::make_copy(function, user,
                    at_load.load(results, at_load.subtract(function[load].operands[1], first)));
    }
  }
}

}  // namespace

void tabulate_gathers(ir::Module& module, ir::Function& function) {
  const ir::Layout layout(module, function);
  ir::Insertions insertions;
  for (const Value value : function.body) {
    if (function[value].op == Op::For) tabulate_before(module, function, layout, value, insertions);
  }
  insertions.apply(function, function.body);
}

}  // namespace jrjc::passes
