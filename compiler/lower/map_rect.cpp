// `map_rect`, as two loops over the shards: one measures their results, and the next joins them.

#include <algorithm>
#include <unordered_set>

#include "compiler/lower/callbacks.h"
#include "compiler/lower/expressions.h"
#include "compiler/lower/storage.h"

namespace jrjc::lower {
namespace {

/// Leaves only what reads the caller's values, if that is enough to compute `size`. It nearly always is, and
/// the shard's work and printing are then not done twice.
void keep_only_measuring(const Context& context, ir::Block& block, Value size) {
  std::unordered_set<Value> dropped;
  for (const Value value : block) {
    const ir::Instruction& step = context.function[value];
    const bool guards =
        step.op == ir::Op::Check && context.module.messages[ir::entry(step)].role == Role::Fault;
    if ((!ir::is_pure(step.op) && step.op != ir::Op::Load && !guards) ||
        std::ranges::any_of(step.operands, [&](Value operand) { return dropped.contains(operand); })) {
      dropped.insert(value);
    }
  }
  if (!dropped.contains(size)) std::erase_if(block, [&](Value value) { return dropped.contains(value); });
}

}  // namespace

Operand call_map_rect(Context& context, const ast::Call& call, const CallInfo& info) {
  Context& c = context;
  Arguments inputs;
  for (const ast::Expression& argument : std::span(call.arguments).subspan(1))
    inputs.push_back(store_if_costly(c, lower(c, argument)));
  const Value shards = inputs[1].shape[0];
  for (const Operand& data : std::span(inputs).subspan(2)) {
    c.check(c.equal(data.shape[0], shards), Role::Fault, info.location,
            {"map_rect has parameters for ", shards, " shards, but data for ", data.shape[0]});
  }
  const auto run = [&](Value shard) {
    Arguments own = inputs;
    for (Operand& input : std::span(own).subspan(1)) input = part_of(input, Shape{shard});
    return invoke(c, named_function(call.arguments[0]), std::move(own), info);
  };

  const Value total = c.cell(c.integer(0));
  const Value starts = c.allocate(ir::Kind::Int, shards, c.memory_message());
  c.loop(shards, [&](Value shard) {
    Value size = ir::none;
    ir::Block measuring = c.nested([&] { size = run(shard).shape[0]; });
    keep_only_measuring(c, measuring, size);
    for (const Value value : measuring) c.append(value);
    const Value start = c.load(total);
    c.store(starts, shard, start);
    c.store(total, c.add(start, size));
  });
  const Shape shape = {c.load(total)};
  check_extent(c, shape, info.location);
  Operand joined = allocate(c, info.result, shape);
  c.loop(shards, [&](Value shard) {
    const Operand part = run(shard);
    const Value start = c.load(starts, shard);
    const auto shifted = [&](Indices indices) { return Shape{c.add(start, indices[0])}; };
    copy_elements(c, reindex(joined, info.result, part.shape, shifted), part);
  });
  return joined;
}

}  // namespace jrjc::lower
