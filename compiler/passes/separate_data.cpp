// Whether a row's data are ordinary is itself work on data. It mostly turns out to hold in every row, and
// the choices made here then fold away once the data are bound.

#include "compiler/passes/separate_data.h"

#include <algorithm>
#include <cmath>

#include "compiler/ir/nest.h"
#include "compiler/passes/stages.h"
#include "compiler/passes/sum_tree.h"

namespace jrjc::passes {
namespace {

using ir::Instruction;
using ir::Op;
using ir::Value;

/// Within these, a part overflows or underflows only where the whole is near to doing so.
constexpr double largest_factor = 1e20;
constexpr double largest_offset = 40;
/// Bounds the search, which may meet one value along many paths.
constexpr int deepest = 6;

/// A value as the product, or the sum, of two parts. One that is `none` is left out.
struct Parts {
  Value rest = ir::none;
  Value data = ir::none;
};

class Separation {
 public:
  Separation(ir::Module& module, ir::Function& function)
      : module_(module),
        function_(function),
        layout_(module, function),
        uses_(ir::count_uses(function)),
        stages_(find_stages(module, function)) {}

  bool run() {
    std::vector<Value> order;
    ir::walk(function_, function_.body, [&](Value value) { order.push_back(value); });
    for (const Value value : order) {
      const Instruction& step = function_[value];
      if (step.op == Op::AddTarget) find_offsets(value);
      if (is_logarithm(step) || is_reciprocal(step)) separate(step.operands.back(), false, products_);
    }
    if (products_.empty() && sums_.empty()) return false;

    // The target's terms come first, while they are still as they were found.
    for (const Value value : order) {
      if (function_[value].op == Op::AddTarget) add_logarithms_apart(value);
    }
    const std::vector<bool> is_only_checked = find_only_checked(order);
    for (const Value value : order) {
      if (is_only_checked[value]) compare_rest(value);
      rewrite_function(value);
    }
    insertions_.apply(function_, function_.body);
    return true;
  }

 private:
  using Separated = std::unordered_map<Value, Parts>;

  ir::Builder at(ir::Block& block) { return {module_, function_, block}; }

  static bool is_logarithm(const Instruction& step) { return step.op == Op::Log && ir::is_relaxed(step); }
  [[nodiscard]] bool is_reciprocal(const Instruction& step) const {
    return step.op == Op::Divide && ir::is_relaxed(step) && function_.as_real(step.operands[0]) == 1;
  }

  [[nodiscard]] bool is_in_loop(Value value) const {
    for (value = layout_.parent[value]; value != ir::none; value = layout_.parent[value]) {
      if (function_[value].op == Op::For) return true;
    }
    return false;
  }

  /// Emits the parts. With no data among them, the rest is the value itself.
  Parts take_apart(ir::Builder& b, Value value, bool is_sum, int depth = 0) {
    if (!is_in_loop(value)) return {.rest = value};
    if (stages_[value] == ir::Stage::Data) return {.data = value};
    const Instruction& step = function_[value];
    const Op joins = is_sum ? Op::Add : Op::Multiply;
    const bool is_root = !is_sum && step.op == Op::Sqrt;
    const bool is_inverse = step.op == (is_sum ? Op::Subtract : Op::Divide);
    if (depth == deepest || (step.op != joins && !is_inverse && !is_root)) return {.rest = value};
    const Parts left = take_apart(b, step.operands[0], is_sum, depth + 1);
    const Parts right = is_root ? Parts() : take_apart(b, step.operands[1], is_sum, depth + 1);
    if (left.data == ir::none && right.data == ir::none) return {.rest = value};
    const auto join = [&](Value x, Value y) {
      if (is_root) return x == ir::none ? x : b.make(Op::Sqrt, {x});
      if (y == ir::none) return x;
      if (x == ir::none) return !is_inverse ? y : is_sum ? b.negate(y) : b.make(Op::Divide, {b.real(1), y});
      return b.make(step.op, {x, y}, step.payload);
    };
    return {join(left.rest, right.rest), join(left.data, right.data)};
  }

  void separate(Value value, bool is_sum, Separated& separated) {
    if (value >= stages_.size() || stages_[value] != ir::Stage::Parameter || separated.contains(value))
      return;
    ir::Block code;
    ir::Builder b = at(code);
    const auto [rest, data] = take_apart(b, value, is_sum);
    if (data == ir::none || rest == ir::none) return;
    const Value is_ordinary = b.both(b.less(b.real(is_sum ? -largest_offset : 1 / largest_factor), data),
                                     b.less(data, b.real(is_sum ? largest_offset : largest_factor)));
    separated[value] = {b.select(is_ordinary, rest, value),
                        b.select(is_ordinary, data, b.real(is_sum ? 0 : 1))};
    ir::Block& after = insertions_.after(value);
    after.insert(after.end(), code.begin(), code.end());
  }

  /// Only of exponentials that are terms of the target. Others may have been shifted so as not to overflow.
  void find_offsets(Value addition) {
    SumTree(function_, layout_, uses_, addition)
        .for_each_term(function_[addition].operands[0], 1, [&](Value term, double /*factor*/) {
          const Instruction& step = function_[term];
          if (step.op == Op::Exp && ir::is_relaxed(step)) separate(step.operands[0], true, sums_);
        });
  }

  /// As a term of its own, the logarithm of the rest can leave the loop, or have a weight of its own.
  void add_logarithms_apart(Value addition) {
    const SumTree tree(function_, layout_, uses_, addition, SumTree::Sums::Relaxed);
    const Value sum = function_[addition].operands[0];
    const auto is_separated = [&](Value term) {
      return is_logarithm(function_[term]) && products_.contains(function_[term].operands[0]);
    };
    ir::Builder b = at(insertions_.before(addition));
    bool has_any = false;
    tree.for_each_term(sum, 1, [&](Value term, double factor) {
      if (!is_separated(term)) return;
      has_any = true;
      const auto [rest, data] = products_.at(function_[term].operands[0]);
      for (const Value part : {rest, data})
        b.emit(Op::AddTarget, ir::Kind::Void,
               {b.multiply(b.make(Op::Log, {part}, ir::Relaxed), b.real(factor))});
    });
    if (!has_any) return;
    const Value others = tree.rebuild(b, sum, [&](Value term) { return !is_separated(term); });
    function_[addition].operands[0] = others != ir::none ? others : b.real(0);
  }

  /// The truth values that decide nothing but whether a check passes.
  [[nodiscard]] std::vector<bool> find_only_checked(const std::vector<Value>& order) const {
    std::vector<std::uint32_t> checked_uses(uses_.size());
    std::vector<bool> found(uses_.size());
    for (auto value = order.rbegin(); value != order.rend(); ++value) {
      const Instruction& step = function_[*value];
      found[*value] = step.kind == ir::Kind::Bool && checked_uses[*value] == uses_[*value];
      if (step.op == Op::Check) ++checked_uses[step.operands[0]];
      if (!found[*value] || (step.op != Op::And && step.op != Op::Or && step.op != Op::Not)) continue;
      for (const Value operand : step.operands) ++checked_uses[operand];
    }
    return found;
  }

  /// Ordinary data change neither whether a value is finite or NaN, nor the sign of a product.
  void compare_rest(Value comparison) {
    Instruction& step = function_[comparison];
    if (step.op != Op::Less && step.op != Op::LessEqual && step.op != Op::Equal) return;
    const bool is_self = step.operands[0] == step.operands[1];
    const std::size_t side = function_.is_constant(step.operands[0]) ? 1 : 0;
    const double bound = function_.as_real(step.operands[1 - side]).value_or(1);
    const bool is_size = function_[step.operands[side]].op == Op::Abs;
    const Value compared = is_size ? function_[step.operands[side]].operands[0] : step.operands[side];
    const Separated& separated = products_.contains(compared) ? products_ : sums_;
    if (!separated.contains(compared) ||
        !(is_self || std::isinf(bound) || (bound == 0 && &separated == &products_)))
      return;
    Value rest = separated.at(compared).rest;
    if (is_size) rest = at(insertions_.before(comparison)).make(Op::Abs, {rest});
    step.operands[side] = rest;
    if (is_self) step.operands[1 - side] = rest;
  }

  void rewrite_function(Value value) {
    const Instruction& step = function_[value];
    const bool is_exponential = step.op == Op::Exp && ir::is_relaxed(step);
    if (!is_exponential && !is_logarithm(step) && !is_reciprocal(step)) return;
    const Separated& separated = is_exponential ? sums_ : products_;
    const auto parts = separated.find(step.operands.back());
    if (parts == separated.end()) return;
    ir::Builder b = at(insertions_.before(value));
    const auto apply = [&](Value part) {
      return step.op == Op::Divide ? b.reciprocal(part) : b.make(step.op, {part}, ir::Relaxed);
    };
    const Value rest = apply(parts->second.rest);
    const Value data = apply(parts->second.data);
    ir::make_copy(function_, value, step.op == Op::Log ? b.add(rest, data) : b.multiply(rest, data));
  }

  ir::Module& module_;
  ir::Function& function_;
  ir::Layout layout_;
  std::vector<std::uint32_t> uses_;
  std::vector<ir::Stage> stages_;
  ir::Insertions insertions_;
  Separated products_, sums_;
};

}  // namespace

bool separate_data(ir::Module& module, ir::Function& function) { return Separation(module, function).run(); }

}  // namespace jrjc::passes
