#include "compiler/rows/segment.h"

#include <algorithm>

#include "compiler/rows/grouping.h"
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

bool chooses_branch(const ir::Function& function, const Rows& rows, const Column& column) {
  return find_choices(function, rows, false).contains(column.source);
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

class Runs {
 public:
  Runs(const Rows& rows, const std::vector<const Column*>& indices, std::size_t most) {
    for (const Group& group : group_rows(rows, indices, static_cast<std::size_t>(rows.count)))
      order.insert(order.end(), group.begin(), group.end());
    std::vector<bool> begins(order.size());
    begins[0] = true;
    for (const Column* index : indices) {
      for (const std::int64_t step : {0, 1}) {
        std::vector<bool> more = begins;
        for (std::size_t row = 1; row < order.size(); ++row) {
          const auto rise =
              static_cast<__int128>(rows.at(*index, order[row])) - rows.at(*index, order[row - 1]);
          if (rise != step) more[row] = true;
        }
        if (static_cast<std::size_t>(std::count(more.begin(), more.end(), true)) > most) continue;
        begins = std::move(more);
        steps[index] = step;
        break;
      }
    }
    for (std::size_t row = 0; row < order.size(); ++row) {
      if (begins[row]) {
        starts.push_back(static_cast<std::int64_t>(row));
        lengths.push_back(0);
      }
      ++lengths.back();
    }
  }

  /// Within each run, puts rows with one value of the index far apart. An addition to an element would
  /// otherwise wait for the one before it.
  void spread(const Rows& rows, const Column& index) {
    for (std::size_t run = 0; run < starts.size(); ++run) {
      const auto own = std::span(order).subspan(static_cast<std::size_t>(starts[run]),
                                                static_cast<std::size_t>(lengths[run]));
      std::unordered_map<std::int64_t, std::int32_t> seen;
      std::vector<std::pair<std::int32_t, std::int32_t>> turns;
      for (const std::int32_t row : own) turns.emplace_back(seen[rows.at(index, row)]++, row);
      std::ranges::sort(turns);
      std::ranges::transform(turns, own.begin(), [](const auto& turn) { return turn.second; });
    }
  }

  /// The old number of each new row.
  std::vector<std::int32_t> order;
  std::vector<std::int64_t> starts, lengths;
  /// Of the indices that are regular within each run.
  std::map<const Column*, std::int64_t> steps;
};

void emit_runs(ir::Builder& b, ir::BoundData& data, Rows& rows, const Runs& runs) {
  std::vector<Value> tables;
  for (const Column& column : rows.columns) {
    std::vector<std::int64_t> bits;
    if (runs.steps.contains(&column)) {
      for (const std::int64_t start : runs.starts)
        bits.push_back(rows.at(column, runs.order[static_cast<std::size_t>(start)]));
    } else {
      for (std::int64_t element = 0; element < column.width; ++element) {
        for (const std::int32_t row : runs.order) bits.push_back(rows.at(column, row, element));
      }
    }
    tables.push_back(add_table(b, data, column.kind, "sorted", bits));
  }
  const Value starts = add_table(b, data, Kind::Int, "run_starts", runs.starts);
  const Value lengths = add_table(b, data, Kind::Int, "run_lengths", runs.lengths);
  b.loop(b.integer(std::ssize(runs.starts)), [&](Value run) {
    const Value start = b.load(starts, run);
    b.loop(b.load(lengths, run), [&](Value offset) {
      rows.emit(b, [&](ir::Builder& at, std::size_t column, Value element) {
        if (const auto step = runs.steps.find(&rows.columns[column]); step != runs.steps.end())
          return at.add(at.load(tables[column], run), at.multiply(offset, at.integer(step->second)));
        return at.load(tables[column],
                       at.add(at.multiply(element, at.integer(rows.count)), at.add(start, offset)));
      });
    });
  });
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
    std::int64_t reals = 0;
    for (const Column& column : rows->columns) reals += column.kind == Kind::Real ? column.width : 0;
    const std::int64_t shortest =
        std::max({segment_settings.shortest_run, segment_settings.rows_per_real * reals,
                  segment_settings.rows_per_function * count_functions(function, rows->formula)});
    const auto most = static_cast<std::size_t>(rows->count / shortest);
    const std::vector<const Column*> indices =
        find_indices(function, *rows, static_cast<std::size_t>(rows->count));
    if (indices.empty()) return false;
    Runs runs(*rows, indices, most);
    const auto irregular =
        std::ranges::find_if(indices, [&](const Column* index) { return !runs.steps.contains(index); });
    const bool counts_up = std::ranges::any_of(runs.steps, [](const auto& step) { return step.second != 0; });
    const bool spreads =
        irregular != indices.end() && !counts_up && !chooses_branch(function, *rows, **irregular);
    if (runs.steps.empty() && !(spreads && has_repeats(*rows, **irregular))) return false;
    if (spreads) runs.spread(*rows, **irregular);
    emit_runs(builder, data, *rows, runs);
    return true;
  });
}

}  // namespace jrjc::rows
