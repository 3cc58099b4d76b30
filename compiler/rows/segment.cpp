#include "compiler/rows/segment.h"

#include <algorithm>

#include "compiler/rows/run_loops.h"
#include "compiler/rows/settings.h"

namespace jrjc::rows {
namespace {

using ir::Kind;
using ir::Op;
using ir::Value;

std::int64_t count_functions(const ir::Function& function, const ir::Block& block) {
  std::int64_t count = 0;
  ir::walk(function, block, [&](Value value) { count += ir::is_transcendental(function[value].op) ? 1 : 0; });
  return count;
}

/// What the length of a loop or a costly branch depends on, and perhaps the choice of elements of reals too.
std::unordered_set<Value> find_choices(const ir::Function& function, const Rows& rows, bool with_elements) {
  std::unordered_set<Value> reached;
  std::vector<Value> pending;
  ir::walk(function, rows.formula, [&](Value value) {
    const ir::Instruction& step = function[value];
    if (step.op == Op::For || (step.op == Op::If && count_functions(function, {value}) > 0))
      pending.push_back(step.operands[0]);
    if (with_elements && step.op >= Op::Load && step.op <= Op::Accumulate &&
        function[step.operands[0]].kind == Kind::RealBuffer)
      pending.push_back(step.operands[1]);
  });
  while (!pending.empty()) {
    const ir::Instruction& step = function[pending.back()];
    const bool is_new = reached.insert(pending.back()).second;
    pending.pop_back();
    if (is_new && ir::is_pure(step.op))
      pending.insert(pending.end(), step.operands.begin(), step.operands.end());
  }
  return reached;
}

/// Whether most rows have the value of the one before.
bool has_repeats(const Rows& rows, const Column& column) {
  std::int64_t repeats = 0;
  for (std::int64_t row = 1; row < rows.count; ++row)
    repeats += rows.at(column, row) == rows.at(column, row - 1) ? 1 : 0;
  return 2 * repeats > rows.count;
}

/// The integer columns that make any of those choices, those with fewest values first.
std::vector<const Column*> find_indices(const ir::Function& function, const Rows& rows, std::size_t many) {
  const std::unordered_set<Value> reached = find_choices(function, rows, true);
  std::vector<std::pair<std::size_t, const Column*>> found;
  for (const Column& column : rows.columns) {
    if (column.kind == Kind::Int && column.width == 1 && reached.contains(column.source))
      found.emplace_back(rows.variety(column, many), &column);
  }
  std::ranges::sort(found);
  std::vector<const Column*> indices;
  indices.reserve(found.size());
  for (const auto& [variety, column] : found) indices.push_back(column);
  return indices;
}

/// Nothing if the rows are as quick in their own order.
std::optional<Runs> arrange(const ir::Function& function, const Rows& rows) {
  const std::vector<const Column*> indices =
      find_indices(function, rows, static_cast<std::size_t>(rows.count));
  if (indices.empty()) return std::nullopt;
  std::int64_t reals = 0;
  for (const Column& column : rows.columns) reals += column.kind == Kind::Real ? column.width : 0;
  const std::int64_t shortest =
      std::max({segment_settings.shortest_run, segment_settings.rows_per_real * reals,
                segment_settings.rows_per_function * count_functions(function, rows.formula)});
  std::vector<std::size_t> most(indices.size(), static_cast<std::size_t>(rows.count / shortest));
  Runs runs(rows, indices, most);
  if (runs.counts_up()) return runs;

  // Bundles are quicker than short runs, unless the index chooses a branch.
  const std::unordered_set<Value> branches = find_choices(function, rows, false);
  const auto few = static_cast<std::size_t>(rows.count / std::max(shortest, segment_settings.long_run));
  if (runs.runs.size() > few) {
    for (std::size_t position = 0; position < indices.size(); ++position) {
      if (!branches.contains(indices[position]->source)) most[position] = few;
    }
    runs = Runs(rows, indices, most);
  }
  std::vector<const Column*> irregular = indices;
  std::erase_if(irregular, [&](const Column* index) { return runs.steps.contains(index); });
  if (!irregular.empty() && !runs.counts_up() && !branches.contains(irregular.front()->source)) {
    // Wide rows gain more from being tiled.
    const Bundling bundling = reals < tile_settings.fewest_columns ? runs.best_bundling(rows, irregular)
                                                                   : Bundling{std::span(irregular).first(1)};
    if (bundling.depth > 1 || !runs.steps.empty() || has_repeats(rows, *irregular.front())) {
      runs.bundle(rows, bundling);
      return runs;
    }
  }
  return runs.steps.empty() ? std::nullopt : std::optional(std::move(runs));
}

}  // namespace

void segment_rows(ir::Module& module, ir::Function& function, ir::BoundData& data) {
  rewrite_loops(module, function, [&](ir::Builder& builder, Value loop) {
    std::optional<Rows> rows = Rows::find(module, function, data, {loop});
    if (!rows || rows->count < segment_settings.fewest_runs * segment_settings.shortest_run) return false;
    // A loop that uses its own index already has adjacent elements.
    if (std::ranges::any_of(rows->columns, [](const Column& column) {
          return column.offsets.empty() || column.width > segment_settings.widest_column;
        }))
      return false;
    const std::optional<Runs> runs = arrange(function, *rows);
    if (runs) emit_runs(builder, data, *rows, *runs);
    return runs.has_value();
  });
}

}  // namespace jrjc::rows
