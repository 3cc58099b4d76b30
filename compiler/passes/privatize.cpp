#include "compiler/passes/privatize.h"

#include <algorithm>
#include <optional>
#include <span>
#include <unordered_set>

#include "compiler/ir/dependence.h"
#include "compiler/ir/nest.h"
#include "compiler/passes/settings.h"

namespace jrjc::passes {
namespace {

using ir::LinearForm;
using ir::Op;
using ir::Value;

/// Whether the form is from 0 to `width - 1` for any values of its terms.
bool is_below(const ir::Function& function, const LinearForm& form, std::int64_t width) {
  __int128 low = form.constant;
  __int128 high = form.constant;
  for (const auto& [term, factor] : form.terms) {
    const ir::Range range = function[term].range;
    low += std::min(__int128{factor} * range.low, __int128{factor} * range.high);
    high += std::max(__int128{factor} * range.low, __int128{factor} * range.high);
  }
  return low >= 0 && high < width;
}

/// The position within its row of the element at `index`, if the row is the loop's iteration. The buffer has
/// `rows` times `width` elements, stored by column or else by row.
std::optional<LinearForm> position_in_row(const ir::Function& function, Value index, Value loop,
                                          std::int64_t rows, std::int64_t width, bool is_by_column) {
  LinearForm form = ir::linear_form(function, index);
  if (form.terms[loop] != (is_by_column ? 1 : width)) return std::nullopt;
  form.terms.erase(loop);
  if (!is_by_column) return is_below(function, form, width) ? std::optional(form) : std::nullopt;
  // The index is within the buffer, so this is within the row.
  if (form.constant % rows != 0) return std::nullopt;
  form.constant /= rows;
  for (auto& [term, factor] : form.terms) {
    if (factor % rows != 0) return std::nullopt;
    factor /= rows;
  }
  return form;
}

class Privatizer {
 public:
  Privatizer(ir::Module& module, ir::Function& function)
      : module_(module),
        function_(function),
        layout_(module, function),
        users_(ir::users_of_buffers(module, function)) {}

  bool run() {
    std::vector<Value> buffers;
    ir::walk(function_, function_.body, [&](Value value) {
      if (function_[value].op == Op::Allocate && users_.contains(value)) buffers.push_back(value);
    });
    for (const Value buffer : buffers) privatize(buffer);
    if (moved_.empty()) return false;
    ir::walk_blocks(function_, function_.body, [&](ir::Block& block) {
      std::erase_if(block, [&](Value value) { return moved_.contains(value); });
    });
    for (const auto& [loop, start] : starts_) {
      ir::Block& body = function_[loop].blocks[0];
      body.insert(body.begin(), start.begin(), start.end());
    }
    insertions_.apply(function_, function_.body);
    return true;
  }

 private:
  [[nodiscard]] bool is_beside(Value a, Value b) const {
    return layout_.parent[a] == layout_.parent[b] && layout_.side[a] == layout_.side[b];
  }

  void privatize(Value buffer) {
    std::span<const Value> accesses = users_.at(buffer);
    const Value fill = accesses.front();
    const bool is_filled = function_[fill].op == Op::Fill && is_beside(fill, buffer);
    accesses = accesses.subspan(is_filled ? 1 : 0);
    if (accesses.empty()) return;
    const Value loop = layout_.ancestor_below(accesses.front(), layout_.parent[buffer]);
    if (function_[loop].op != Op::For || !layout_.is_within(accesses.back(), loop)) return;
    const std::int64_t size = function_.as_integer(function_.size_of(buffer)).value_or(0);
    const std::int64_t rows = function_.as_integer(function_[loop].operands[0]).value_or(0);
    if (rows < 2 || size < rows || size % rows != 0 || size / rows > loop_settings.widest_private_row) return;

    for (const bool is_by_column : {true, false}) {
      std::vector<LinearForm> positions;
      for (const Value access : accesses) {
        const ir::Instruction& step = function_[access];
        if (step.op < Op::Load || step.op > Op::Accumulate) return;
        auto position = position_in_row(function_, step.operands[1], loop, rows, size / rows, is_by_column);
        if (!position) break;
        positions.push_back(*std::move(position));
      }
      if (positions.size() < accesses.size()) continue;
      for (std::size_t i = 0; i < accesses.size(); ++i) redirect(accesses[i], positions[i]);
      function_[buffer].operands[0] = function_.integer(size / rows);
      move_into(loop, buffer);
      if (is_filled) move_into(loop, fill);
      return;
    }
  }

  void redirect(Value access, const LinearForm& position) {
    ir::Builder b(module_, function_, insertions_.before(access));
    Value index = b.integer(position.constant);
    for (const auto& [term, factor] : position.terms)
      index = b.add(index, b.multiply(term, b.integer(factor)));
    function_[access].operands[1] = index;
  }

  void move_into(Value loop, Value value) {
    moved_.insert(value);
    starts_[loop].push_back(value);
  }

  ir::Module& module_;
  ir::Function& function_;
  const ir::Layout layout_;
  const std::unordered_map<Value, std::vector<Value>> users_;
  ir::Insertions insertions_;
  std::unordered_set<Value> moved_;
  /// What now begins each loop's body.
  std::map<Value, ir::Block> starts_;
};

}  // namespace

bool privatize_rows(ir::Module& module, ir::Function& function) { return Privatizer(module, function).run(); }

}  // namespace jrjc::passes
