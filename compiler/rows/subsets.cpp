#include "compiler/rows/subsets.h"

#include <algorithm>
#include <numeric>

#include "compiler/ir/copy.h"
#include "compiler/ir/dependence.h"
#include "compiler/passes/producers.h"
#include "compiler/rows/rows.h"
#include "compiler/rows/settings.h"

namespace jrjc::rows {
namespace {

using ir::Op;
using ir::Value;
using Numbers = std::vector<std::int64_t>;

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
      if (!rows || layout_.is_within(load, producer.loop) || std::ranges::any_of(*rows, is_outside)) return;
      room -= std::ssize(*rows);
      subsets.push_back(*std::move(rows));
    }
    const auto steps = passes::steps_of(function_, layout_, producer, subset_settings.most_steps);
    if (!steps) return;
    for (std::size_t index = 0; index < subsets.size(); ++index) {
      const Value load = producer.loads[index];
      ir::Builder b(module_, function_, insertions_.before(load));
      std::unordered_map<Value, Value> renamed = {{producer.loop, function_[load].operands[1]}};
      for (const Value step : *steps) {
        if (const auto column = data_at(step, producer.loop, subsets[index])) {
          const Value table = add_table(b, data_, function_[step].kind, "subset", *column);
          renamed[step] = b.load(table, layout_.parent[load]);
        } else {
          b.append(ir::copy_of(function_, step, {}, renamed));
        }
      }
      replacements_.emplace_back(load, renamed.try_emplace(producer.element, producer.element).first->second);
    }
  }

  /// The position that the load reads in each iteration of its loop, if data decide it.
  [[nodiscard]] std::optional<Numbers> rows_read_by(Value load, std::int64_t most) const {
    const Value loop = layout_.parent[load];
    if (function_[loop].op != Op::For || layout_.parent[loop] != ir::none) return std::nullopt;
    const std::int64_t count = function_.as_integer(function_[loop].operands[0]).value_or(0);
    const ir::LinearForm form = ir::linear_form(function_, function_[load].operands[1]);
    if (count < 1 || count > most || form.terms.size() != 1) return std::nullopt;
    const auto [pick, stride] = *form.terms.begin();
    if (stride != 1 || function_[pick].op != Op::Load) return std::nullopt;
    Numbers iterations(static_cast<std::size_t>(count));
    std::iota(iterations.begin(), iterations.end(), 0);
    std::optional<Numbers> rows = data_at(pick, loop, iterations);
    if (!rows) return rows;
    for (std::int64_t& row : *rows) row += form.constant;
    return rows;
  }

  /// The bits that `step` gives in these iterations, if it loads data at a linear function of the loop.
  [[nodiscard]] std::optional<Numbers> data_at(Value step, Value loop, const Numbers& iterations) const {
    if (function_[step].op != Op::Load) return std::nullopt;
    const ir::Instruction& buffer = function_[function_[step].operands[0]];
    const ir::LinearForm form = ir::linear_form(function_, function_[step].operands[1]);
    if (buffer.op != Op::Global || module_.globals[ir::entry(buffer)].stage != ir::Stage::Data ||
        form.terms.size() != 1 || form.terms.begin()->first != loop)
      return std::nullopt;
    const std::span<const std::int64_t> elements = data_.elements(ir::entry(buffer));
    Numbers bits;
    for (const std::int64_t iteration : iterations) {
      const auto position = static_cast<std::size_t>(form.constant + form.terms.begin()->second * iteration);
      if (position >= elements.size()) return std::nullopt;
      bits.push_back(elements[position]);
    }
    return bits;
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
