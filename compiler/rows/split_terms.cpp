#include "compiler/rows/split_terms.h"

#include <algorithm>

#include "compiler/ir/copy.h"
#include "compiler/passes/sum_tree.h"
#include "compiler/rows/grouping.h"
#include "compiler/rows/settings.h"

namespace jrjc::rows {
namespace {

using ir::Op;
using ir::Value;

/// What each value of a formula depends on, through its operands, its memory and the branches around it.
class Sources {
 public:
  /// A bit for each column with few values, and these two.
  using Set = std::uint64_t;
  static constexpr Set other_data = Set{1} << 63;
  static constexpr Set costly_function = Set{1} << 62;

  Sources(const ir::Function& function, const Rows& rows, Value loop, std::size_t few) : function_(function) {
    fixed_[loop] = other_data;
    for (const Column& column : rows.columns) {
      const bool is_key = column.width == 1 && keys_.size() < 62 && rows.variety(column, few + 1) <= few;
      fixed_[column.source] = is_key ? Set{1} << keys_.size() : other_data;
      if (is_key) keys_.push_back(&column);
    }
    sets_ = fixed_;
    do {
      has_changed_ = false;
      visit(rows.formula, 0);
    } while (has_changed_);
  }

  [[nodiscard]] Set of(Value value) const {
    const auto found = sets_.find(value);
    return found != sets_.end() ? found->second : 0;
  }

  /// Of the conditions under which an instruction runs.
  [[nodiscard]] Set around(Value value) const { return controls_.at(value); }

  [[nodiscard]] std::vector<const Column*> keys_in(Set set) const {
    std::vector<const Column*> keys;
    for (std::size_t bit = 0; bit < keys_.size(); ++bit) {
      if (((set >> bit) & 1) != 0) keys.push_back(keys_[bit]);
    }
    return keys;
  }

 private:
  void add(Value value, Set set) {
    has_changed_ |= (set & ~of(value)) != 0;
    sets_[value] |= set;
  }

  void visit(const ir::Block& block, Set control) {
    for (const Value value : block) {
      const ir::Instruction& step = function_[value];
      controls_[value] = control;
      if (fixed_.contains(value)) continue;
      Set set = 0;
      for (const Value operand : step.operands) set |= of(operand);
      if (set != 0 && (ir::is_transcendental(step.op) || step.op == Op::NativeScalar)) set |= costly_function;
      add(value, set);
      if (step.op >= Op::Store && step.op <= Op::Fill) add(step.operands[0], set | control);
      for (const ir::Block& inner : step.blocks) visit(inner, control | set);
    }
  }

  const ir::Function& function_;
  std::vector<const Column*> keys_;
  std::unordered_map<Value, Set> fixed_, sets_, controls_;
  bool has_changed_ = false;
};

class Splitter {
 public:
  Splitter(ir::Module& module, ir::Function& function, const ir::BoundData& data)
      : module_(module),
        function_(function),
        data_(data),
        layout_(module, function),
        uses_(ir::count_uses(function)) {}

  bool split(ir::Builder& builder, Value loop) {
    const std::optional<Rows> rows = Rows::find(module_, function_, data_, {loop});
    if (!rows || rows->count < split_settings.fewest_rows) return false;
    const auto few = static_cast<std::size_t>(
        std::min(rows->count / split_settings.rows_per_value, split_settings.most_values));
    const Sources sources(function_, *rows, loop, few);
    const auto is_moved = [&](Value addition, Value term) {
      return (sources.of(term) & Sources::costly_function) != 0 &&
             ((sources.of(term) | sources.around(addition)) & Sources::other_data) == 0;
    };
    std::vector<Value> additions;
    Sources::Set needed = 0;
    for (const Value sum : rows->sums) {
      if (function_[sum].op != Op::AddTarget) continue;
      tree_of(sum).for_each_term(function_[sum].operands[0], 1, [&](Value term, double /*factor*/) {
        if (!is_moved(sum, term)) return;
        needed |= sources.of(term) | sources.around(sum);
        if (additions.empty() || additions.back() != sum) additions.push_back(sum);
      });
    }
    if (additions.empty() || group_rows(*rows, sources.keys_in(needed), few).empty()) return false;

    ir::Insertions insertions;
    std::vector<Value> moved;
    for (const Value addition : additions) {
      ir::Builder local(module_, function_, insertions.before(addition));
      const auto part = [&](bool moves) {
        return tree_of(addition).rebuild(local, function_[addition].operands[0],
                                         [&](Value term) { return is_moved(addition, term) == moves; });
      };
      moved.push_back(local.emit(Op::AddTarget, ir::Kind::Void, {part(true)}));
      const Value rest = part(false);
      function_[addition].operands[0] = rest != ir::none ? rest : function_.real(0);
    }
    insertions.apply(function_, function_[loop].blocks[0]);

    // The copy comes second, and so needs none of the checks.
    std::unordered_set<Value> dropped(rows->sums.begin(), rows->sums.end());
    ir::walk(function_, {loop}, [&](Value value) {
      if (function_[value].op == Op::Check) dropped.insert(value);
    });
    std::unordered_map<Value, Value> renamed;
    builder.append(loop);
    builder.append(ir::copy_of(function_, loop, dropped, renamed));
    for (const Value addition : moved) function_[addition].operands[0] = function_.real(0);
    return true;
  }

 private:
  /// A difference that the user wrote may be of two large numbers, which must meet before they are summed.
  [[nodiscard]] passes::SumTree tree_of(Value addition) const {
    return {function_, layout_, uses_, addition, passes::SumTree::Sums::Relaxed};
  }

  ir::Module& module_;
  ir::Function& function_;
  const ir::BoundData& data_;
  ir::Layout layout_;
  std::vector<std::uint32_t> uses_;
};

}  // namespace

bool split_terms(ir::Module& module, ir::Function& function, ir::BoundData& data) {
  Splitter splitter(module, function, data);
  bool has_split = false;
  rewrite_loops(module, function, [&](ir::Builder& builder, Value loop) {
    const bool is_split = splitter.split(builder, loop);
    has_split |= is_split;
    return is_split;
  });
  return has_split;
}

}  // namespace jrjc::rows
