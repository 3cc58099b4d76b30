#include "compiler/rows/run_loops.h"

#include <algorithm>

#include "compiler/ir/copy.h"
#include "compiler/ir/dependence.h"
#include "compiler/rows/settings.h"

namespace jrjc::rows {
namespace {

using ir::Kind;
using ir::Value;
using Numbers = std::vector<std::int64_t>;

/// Whether all the rows of each run agree in an integer.
bool is_fixed_in_runs(const Rows& rows, const Runs& runs, const Column& column) {
  return column.kind == Kind::Int && column.width == 1 && std::ranges::all_of(runs.runs, [&](const Run& run) {
           const auto own = std::span(runs.order)
                                .subspan(static_cast<std::size_t>(run.start),
                                         static_cast<std::size_t>(run.length * run.depth));
           return std::ranges::all_of(
               own, [&](std::int32_t row) { return rows.at(column, row) == rows.at(column, own[0]); });
         });
}

bool deserves_copies(const ir::Function& function, const Rows& rows, const Runs& runs) {
  std::size_t size = 0;
  std::unordered_set<Value> lengths;
  ir::walk(function, rows.formula, [&](Value value) {
    ++size;
    if (function[value].op != ir::Op::For) return;
    for (const auto& [term, factor] : ir::linear_form(function, function[value].operands[0]).terms)
      lengths.insert(term);
  });
  return size * runs.runs.size() <= segment_settings.most_copied_instructions &&
         std::ranges::any_of(rows.columns, [&](const Column& column) {
           return lengths.contains(column.source) && is_fixed_in_runs(rows, runs, column);
         });
}

class RunLoops {
 public:
  RunLoops(ir::Builder& b, ir::BoundData& data, Rows& rows, const Runs& runs)
      : b_(b), data_(data), rows_(rows), runs_(runs), steps_(runs.steps) {}

  void emit_loop() {
    add_tables();
    b_.loop(b_.integer(std::ssize(runs_.runs)), [&](Value run) { emit_run(run); });
  }

  void emit_copies() {
    for (const Column& column : rows_.columns) {
      if (is_fixed_in_runs(rows_, runs_, column)) steps_.try_emplace(&column, 0);
    }
    add_tables();
    const ir::Block pattern = b_.nested([&] { emit_run(b_.integer(0)); });
    for (std::size_t run = 0; run < runs_.runs.size(); ++run) {
      std::unordered_map<Value, Value> renamed;
      for (const auto& [load, numbers] : look_ups_) renamed[load] = b_.integer(numbers[run]);
      for (const Value value : pattern) {
        if (!renamed.contains(value)) b_.append(ir::copy_of(b_.function, value, {}, renamed));
      }
    }
  }

 private:
  /// Of the columns that are irregular within the runs.
  void add_tables() {
    for (const Column& column : rows_.columns) {
      Value& table = tables_.emplace_back(ir::none);
      if (steps_.contains(&column)) continue;
      Numbers bits;
      for (std::int64_t element = 0; element < column.width; ++element) {
        for (const std::int32_t row : runs_.order) bits.push_back(rows_.at(column, row, element));
      }
      table = add_table(b_, data_, column.kind, "sorted", bits);
    }
  }

  Value look_up(Value run, const char* name, const std::function<std::int64_t(const Run&)>& number_of) {
    Numbers numbers(runs_.runs.size());
    std::ranges::transform(runs_.runs, numbers.begin(), number_of);
    const Value load = b_.load(add_table(b_, data_, Kind::Int, name, numbers), run);
    look_ups_.emplace_back(load, std::move(numbers));
    return load;
  }

  void emit_run(Value run) {
    const Value start = look_up(run, "run_starts", &Run::start);
    const Value length = look_up(run, "run_lengths", &Run::length);
    const bool has_bundles = std::ranges::any_of(runs_.runs, [](const Run& each) { return each.depth > 1; });
    const Value depth = has_bundles ? look_up(run, "run_depths", &Run::depth) : b_.integer(1);
    std::map<const Column*, Value> firsts;
    for (const auto& entry : steps_) {
      firsts[entry.first] = look_up(run, "sorted", [&](const Run& each) {
        return rows_.at(*entry.first, runs_.order[static_cast<std::size_t>(each.start)]);
      });
    }
    b_.loop(length, [&](Value offset) {
      b_.loop(depth, [&](Value level) {
        rows_.emit(b_, [&](ir::Builder& at, std::size_t index, Value element) {
          const Column& column = rows_.columns[index];
          if (const auto step = steps_.find(&column); step != steps_.end())
            return at.add(firsts.at(&column), at.multiply(offset, at.integer(step->second)));
          const Value first =
              runs_.is_alike_in_bundles(rows_, column) ? start : at.add(start, at.multiply(level, length));
          return at.load(tables_[index],
                         at.add(at.multiply(element, at.integer(rows_.count)), at.add(first, offset)));
        });
      });
    });
  }

  ir::Builder& b_;
  ir::BoundData& data_;
  Rows& rows_;
  const Runs& runs_;
  std::map<const Column*, std::int64_t> steps_;
  std::vector<Value> tables_;
  /// The loads of what is fixed within a run, with their values in each.
  std::vector<std::pair<Value, Numbers>> look_ups_;
};

}  // namespace

void emit_runs(ir::Builder& b, ir::BoundData& data, Rows& rows, const Runs& runs) {
  RunLoops loops(b, data, rows, runs);
  deserves_copies(b.function, rows, runs) ? loops.emit_copies() : loops.emit_loop();
}

}  // namespace jrjc::rows
