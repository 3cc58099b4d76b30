#include "compiler/rows/subsets.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "compiler/ir/dependence.h"
#include "compiler/passes/producers.h"
#include "compiler/rows/rows.h"
#include "compiler/rows/settings.h"

namespace jrjc::rows {
namespace {

using ir::Op;
using ir::Value;
using Numbers = std::vector<std::int64_t>;
/// The index of each loop, in each of some iterations.
using Iterations = std::map<Value, Numbers>;

/// Nothing if the form is a constant, or has other terms.
std::optional<Numbers> evaluate(const ir::LinearForm& form, const Iterations& iterations) {
  if (form.terms.empty()) return std::nullopt;
  Numbers sums(iterations.begin()->second.size(), form.constant);
  for (const auto& [term, factor] : form.terms) {
    const auto found = iterations.find(term);
    if (found == iterations.end()) return std::nullopt;
    for (std::size_t row = 0; row < sums.size(); ++row) sums[row] += factor * found->second[row];
  }
  return sums;
}

class Subsets {
 public:
  Subsets(ir::Module& module, ir::Function& function, ir::BoundData& data)
      : module_(module), function_(function), data_(data), layout_(module, function) {}

  bool run() {
    for (const passes::Producer& producer : passes::find_producers(module_, function_, layout_)) {
      if (producer.count >= subset_settings.fewest_rows) recompute(producer);
    }
    for (const auto& [load, element] : replacements_) ir::make_copy(function_, load, element);
    insertions_.apply(function_, function_.body);
    return !replacements_.empty();
  }

 private:
  void recompute(const passes::Producer& producer) {
    std::vector<Numbers> subsets;
    std::int64_t room = producer.count;
    for (const Value load : producer.loads) {
      const auto is_outside = [&](std::int64_t row) { return row < 0 || row >= producer.count; };
      std::optional<Numbers> rows = rows_read_by(load, room);
      if (!rows || layout_.is_within(load, producer.loops.front()) || std::ranges::any_of(*rows, is_outside))
        return;
      room -= std::ssize(*rows);
      subsets.push_back(*std::move(rows));
    }
    const auto steps = passes::steps_of(function_, layout_, producer, subset_settings.most_steps);
    // What an outer loop computes serves many elements.
    const auto is_shared = [&](Value step) {
      return ir::is_costly(function_[step].op) && layout_.parent[step] != producer.loops.back();
    };
    if (!steps || std::ranges::any_of(*steps, is_shared)) return;
    for (std::size_t index = 0; index < subsets.size(); ++index) {
      const Value load = producer.loads[index];
      const Iterations iterations = iterations_of(producer, std::move(subsets[index]));
      ir::Builder b(module_, function_, insertions_.before(load));
      std::unordered_map<Value, Value> renamed;
      const auto tabulate = [&](Value value, const Numbers& bits) {
        renamed[value] =
            b.load(add_table(b, data_, function_[value].kind, "subset", bits), layout_.parent[load]);
      };
      for (const auto& [loop, indices] : iterations) tabulate(loop, indices);
      for (const Value step : *steps) {
        if (const auto column = data_at(step, iterations)) tabulate(step, *column);
      }
      replacements_.emplace_back(
          load, passes::repeat_steps(function_, producer, *steps, std::move(renamed), b.block()));
    }
  }

  /// Those that store these rows.
  [[nodiscard]] Iterations iterations_of(const passes::Producer& producer, Numbers rows) const {
    Iterations iterations;
    for (auto loop = producer.loops.rbegin(); loop != producer.loops.rend(); ++loop) {
      const std::int64_t count = ir::likely_count(function_, *loop);
      for (std::int64_t& row : rows) {
        iterations[*loop].push_back(row % count);
        row /= count;
      }
    }
    return iterations;
  }

  /// The position that the load reads in each iteration of its loop, if data decide it.
  [[nodiscard]] std::optional<Numbers> rows_read_by(Value load, std::int64_t most) const {
    const Value loop = layout_.parent[load];
    if (function_[loop].op != Op::For || layout_.parent[loop] != ir::none) return std::nullopt;
    const std::int64_t count = function_.as_integer(function_[loop].operands[0]).value_or(0);
    const ir::LinearForm form = ir::linear_form(function_, function_[load].operands[1]);
    const auto is_load = [&](const auto& term) { return function_[term.first].op == Op::Load; };
    if (count < 1 || count > most || !std::ranges::all_of(form.terms, is_load)) return std::nullopt;
    Iterations all = {{loop, Numbers(static_cast<std::size_t>(count))}};
    std::iota(all[loop].begin(), all[loop].end(), 0);
    Iterations picks;
    for (const auto& [pick, stride] : form.terms) {
      std::optional<Numbers> numbers = data_at(pick, all);
      if (!numbers) return std::nullopt;
      picks[pick] = *std::move(numbers);
    }
    return evaluate(form, picks);
  }

  /// The bits that `step` gives in these iterations, if it loads data at a linear function of their indices.
  [[nodiscard]] std::optional<Numbers> data_at(Value step, const Iterations& iterations) const {
    if (function_[step].op != Op::Load) return std::nullopt;
    const ir::Instruction& buffer = function_[function_[step].operands[0]];
    if (buffer.op != Op::Global || module_.globals[ir::entry(buffer)].stage != ir::Stage::Data)
      return std::nullopt;
    std::optional<Numbers> numbers =
        evaluate(ir::linear_form(function_, function_[step].operands[1]), iterations);
    if (!numbers) return numbers;
    const std::span<const std::int64_t> elements = data_.elements(ir::entry(buffer));
    for (std::int64_t& number : *numbers) {
      if (number < 0 || number >= std::ssize(elements)) return std::nullopt;
      number = elements[static_cast<std::size_t>(number)];
    }
    return numbers;
  }

  ir::Module& module_;
  ir::Function& function_;
  ir::BoundData& data_;
  const ir::Layout layout_;
  ir::Insertions insertions_;
  std::vector<std::pair<Value, Value>> replacements_;
};

}  // namespace

bool recompute_subsets(ir::Module& module, ir::Function& function, ir::BoundData& data) {
  return Subsets(module, function, data).run();
}

}  // namespace jrjc::rows
