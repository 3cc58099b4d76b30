#include "compiler/rows/rows.h"

#include <algorithm>
#include <utility>

#include "compiler/ir/dependence.h"

namespace jrjc::rows {
namespace {

using ir::Instruction;
using ir::Op;
using ir::Value;

constexpr std::int64_t widest = 1 << 20;

/// Whether the value depends on a family's member, and on nothing that differs between the rows of `loops`.
bool is_set_by_member(const ir::Module& module, const ir::Function& function, Value value,
                      const std::vector<Value>& loops) {
  bool has_member = false;
  std::unordered_set<Value> seen;
  for (std::vector<Value> pending{value}; !pending.empty();) {
    const Value next = pending.back();
    pending.pop_back();
    if (!seen.insert(next).second) continue;
    const Instruction& instruction = function[next];
    const Op op = instruction.op;
    if (op == Op::Parameter || std::ranges::count(loops, next) > 0 ||
        !(ir::is_pure(op) || op == Op::Load || op == Op::For))
      return false;
    if (op == Op::Import || op == Op::Global)
      has_member |= module.globals[ir::entry(instruction)].stage == ir::Stage::Member;
    pending.insert(pending.end(), instruction.operands.begin(), instruction.operands.end());
  }
  return has_member;
}

/// Adds the instructions of the block that run in all the rows of `loops` or in none.
void add_unconditional(const ir::Module& module, const ir::Function& function, const ir::Block& block,
                       const std::vector<Value>& loops, std::unordered_set<Value>& found) {
  for (const Value value : block) {
    found.insert(value);
    const Instruction& instruction = function[value];
    if (instruction.op == Op::For &&
        (function.is_constant(instruction.operands[0]) || is_set_by_member(module, function, value, loops)))
      add_unconditional(module, function, instruction.blocks[0], loops, found);
  }
}

/// Whether it may run once for each iteration of a loop that follows it, rather than once.
bool is_repeatable(const Instruction& instruction) {
  return ir::is_pure(instruction.op) || instruction.op == Op::Load || instruction.op == Op::Check;
}

bool only_adds_to_sums(const ir::Module& module, const ir::Function& function, Value loop) {
  const ir::Effects effects = ir::effects_of(module, function, loop);
  bool is_plain = !effects.ordered;
  ir::walk(function, function[loop].blocks[0], [&](Value value) {
    const Op op = function[value].op;
    is_plain &= op != Op::NativeBlock && op != Op::Repeat && op != Op::AllocateResizable;
  });
  return is_plain && std::ranges::all_of(effects.uses, [&](const auto& use) {
           return use.second == ir::Reads ||
                  (use.second == ir::Adds && function[use.first].kind == ir::Kind::RealBuffer);
         });
}

void rewrite_block(ir::Module& module, ir::Function& function, ir::Block& block,
                   const std::function<bool(ir::Builder&, Value)>& rewrite) {
  ir::Block result;
  ir::Builder builder(module, function, result);
  for (const Value value : block) {
    if (function[value].op == Op::For && rewrite(builder, value)) continue;
    for (ir::Block& inner : function[value].blocks) rewrite_block(module, function, inner, rewrite);
    result.push_back(value);
  }
  block = std::move(result);
}

}  // namespace

std::optional<Rows> Rows::find(ir::Module& module, ir::Function& function, const ir::BoundData& data,
                               const std::vector<Value>& loops) {
  Rows rows;
  rows.loops_ = loops;
  for (std::size_t depth = 0; depth < loops.size(); ++depth) {
    const std::int64_t count = function.as_integer(function[loops[depth]].operands[0]).value_or(0);
    if (count < 1 || count > ir::max_elements / rows.count) return std::nullopt;
    rows.counts_.push_back(count);
    rows.count *= count;
    const bool is_last = depth + 1 == loops.size();
    for (const Value value : function[loops[depth]].blocks[0]) {
      if (!is_last && value == loops[depth + 1]) continue;
      if (!is_last && !is_repeatable(function[value])) return std::nullopt;
      rows.formula.push_back(value);
    }
  }
  if (!only_adds_to_sums(module, function, loops[0])) return std::nullopt;

  std::unordered_set<Value> unconditional;
  add_unconditional(module, function, rows.formula, loops, unconditional);
  ir::walk(function, rows.formula, [&](Value value) {
    rows.inside_.insert(value);
    const Instruction& instruction = function[value];
    if (instruction.op == Op::AddTarget ||
        (instruction.op == Op::Accumulate && !rows.inside_.contains(instruction.operands[0])))
      rows.sums.push_back(value);
    if (instruction.op != Op::Load) return;
    if (auto column = rows.column_of(function, data, module, value, unconditional.contains(value)))
      rows.columns.push_back(*std::move(column));
  });
  // Grouping takes memory for each row, which a loop over all pairs, or over no data, would not need.
  std::int64_t most_rows = 1 << 20;
  for (const Column& column : rows.columns)
    most_rows = std::max<std::int64_t>(most_rows, std::ssize(column.data));
  if (rows.count > most_rows) return std::nullopt;
  rows.add_index_columns(function);
  return rows;
}

std::optional<Column> Rows::column_of(const ir::Function& function, const ir::BoundData& data,
                                      const ir::Module& module, Value load, bool is_in_every_row) const {
  const Instruction& buffer = function[function[load].operands[0]];
  if (buffer.op != Op::Global || module.globals[ir::entry(buffer)].stage != ir::Stage::Data)
    return std::nullopt;
  ir::LinearForm form = ir::linear_form(function, function[load].operands[1]);
  Column column{.source = load,
                .kind = function[load].kind,
                .data = data.elements(ir::entry(buffer)),
                .offsets = {form.constant}};
  for (const Value loop : loops_) {
    column.strides.push_back(form.terms[loop]);
    form.terms.erase(loop);
  }
  if (std::ranges::count(column.strides, 0) == std::ssize(loops_)) return std::nullopt;

  if (form.terms.size() == 1 && is_in_every_row) {
    const auto [pick, stride] = *form.terms.begin();
    if (is_set_by_member(module, function, pick, loops_)) return widened(std::move(column), pick, stride);
  }
  for (const auto& [loop, stride] : form.terms) {
    if (function[loop].op != Op::For || !inside_.contains(loop)) return std::nullopt;
    const std::int64_t iterations = function.as_integer(function[loop].operands[0]).value_or(0);
    if (iterations < 1 || iterations > widest / column.width) return std::nullopt;
    std::vector<std::int64_t> offsets;
    for (const std::int64_t offset : column.offsets) {
      for (std::int64_t index = 0; index < iterations; ++index) offsets.push_back(offset + stride * index);
    }
    column.offsets = std::move(offsets);
    column.inner_loops.push_back(loop);
    column.width *= iterations;
  }
  return column;
}

/// A pick that is out of bounds in any row is a fault, so the others are all that can matter.
std::optional<Column> Rows::widened(Column column, Value pick, std::int64_t stride) const {
  std::int64_t low = 0;
  std::int64_t high = std::ssize(column.data) - 1;
  for (std::size_t depth = 0; depth < loops_.size(); ++depth) {
    const std::int64_t reach = column.strides[depth] * (counts_[depth] - 1);
    (reach < 0 ? low : high) -= reach;
  }
  const std::int64_t step = std::abs(stride);
  if (step == 0 || high < low || (high - low) / step >= widest) return std::nullopt;
  const std::int64_t constant = std::exchange(column.offsets, {}).front();
  for (std::int64_t offset = low + ((constant - low) % step + step) % step; offset <= high; offset += step)
    column.offsets.push_back(offset);
  if (column.offsets.empty()) return std::nullopt;
  if (stride < 0) std::ranges::reverse(column.offsets);
  column.width = std::ssize(column.offsets);
  column.pick = pick;
  column.first_pick = (column.offsets.front() - constant) / stride;
  return column;
}

void Rows::add_index_columns(const ir::Function& function) {
  std::unordered_set<Value> needed;
  for (const Column& column : columns) needed.insert(column.source);
  std::vector<Value> pending;
  ir::walk(function, formula, [&](Value value) {
    if (!ir::is_pure(function[value].op)) pending.push_back(value);
  });
  while (!pending.empty()) {
    const Value value = pending.back();
    pending.pop_back();
    if (!needed.insert(value).second || !inside_.contains(value)) continue;
    pending.insert(pending.end(), function[value].operands.begin(), function[value].operands.end());
  }
  for (std::size_t depth = 0; depth < loops_.size(); ++depth) {
    if (!needed.contains(loops_[depth])) continue;
    Column& column = columns.emplace_back(Column{.source = loops_[depth]});
    column.strides.resize(loops_.size());
    column.strides[depth] = 1;
  }
}

std::int64_t Rows::at(const Column& column, std::int64_t row, std::int64_t element) const {
  std::int64_t position = 0;
  for (std::size_t depth = counts_.size(); depth-- > 1; row /= counts_[depth])
    position += row % counts_[depth] * column.strides[depth];
  position += row * column.strides[0];
  if (column.offsets.empty()) return position;
  const auto index = static_cast<std::size_t>(position + column.offsets[static_cast<std::size_t>(element)]);
  return index < column.data.size() ? column.data[index] : 0;
}

std::size_t Rows::variety(const Column& column, std::size_t enough) const {
  std::unordered_set<std::int64_t> seen;
  for (std::int64_t row = 0; row < count && seen.size() < enough; ++row) seen.insert(at(column, row));
  return seen.size();
}

void Rows::emit(ir::Builder& builder, const Supply& supply) {
  ir::Function& function = builder.function;
  // Positions in the old tables are no longer used, but they still name the old indices.
  for (const Value loop : loops_) ir::make_copy(function, loop, builder.integer(0));
  formula.insert(formula.begin(), loops_.begin(), loops_.end());

  ir::Insertions insertions;
  for (std::size_t index = 0; index < columns.size(); ++index) {
    const Column& column = columns[index];
    ir::Builder local(builder.module, function, insertions.before(column.source));
    const Value element =
        column.pick == ir::none
            ? ir::nest_position(local, column.inner_loops, [](Value same) { return same; })
            : local.make(Op::Min,
                         {local.at_least_zero(local.subtract(column.pick, local.integer(column.first_pick))),
                          local.integer(column.width - 1)});
    ir::make_copy(function, column.source, supply(local, index, element));
  }
  insertions.apply(function, formula);
  for (const Value value : formula) builder.append(value);
}

Value add_table(ir::Builder& builder, ir::BoundData& data, ir::Kind element, const char* name,
                std::span<const std::int64_t> bits) {
  return builder.make(Op::Global, ir::buffer_kind(element), {builder.integer(std::ssize(bits))},
                      static_cast<std::int64_t>(data.add_table(builder.module, name, bits)));
}

Value shared_table(ir::Builder& builder, ir::BoundData& data, const std::string& name,
                   const std::function<std::vector<std::int64_t>()>& make) {
  const auto& globals = builder.module.globals;
  const auto known = std::ranges::find(globals, name, &ir::Global::name);
  if (known == globals.end()) return add_table(builder, data, ir::Kind::Real, name.c_str(), make());
  const auto global = known - globals.begin();
  return builder.make(Op::Global, ir::Kind::RealBuffer,
                      {builder.integer(std::ssize(data.elements(static_cast<std::size_t>(global))))}, global);
}

void rewrite_loops(ir::Module& module, ir::Function& function,
                   const std::function<bool(ir::Builder&, Value)>& rewrite) {
  rewrite_block(module, function, function.body, rewrite);
}

}  // namespace jrjc::rows
