#include "compiler/passes/batch.h"

#include <algorithm>
#include <limits>
#include <map>

#include "compiler/ir/builder.h"
#include "compiler/ir/effects.h"

namespace jrjc::passes {
namespace {

using ir::Kind;
using ir::Op;
using ir::Value;

/// A product between this and its reciprocal is a normal number, and so has all its digits.
constexpr double largest_product = 0x1p1000;

/// Whether the condition is made of comparisons of reals alone.
bool compares_reals(const ir::Function& function, Value condition, int depth = 0) {
  constexpr int deepest = 6;
  const ir::Instruction& step = function[condition];
  if (step.op >= Op::Less && step.op <= Op::Equal) return function[step.operands[0]].kind == Kind::Real;
  return step.op >= Op::And && step.op <= Op::Not && depth < deepest &&
         std::ranges::all_of(
             step.operands, [&](Value operand) { return compares_reals(function, operand, depth + 1); });
}

/// Gives one point a target of its own.
class OwnTarget {
 public:
  explicit OwnTarget(ir::Builder& builder, const ir::Block& body)
      : b_(builder),
        function_(builder.function),
        sum_(b_.cell(b_.real(0))),
        rejections_(b_.cell(b_.real(0))) {
    ir::walk(function_, body, [&](Value value) {
      const ir::Instruction& step = function_[value];
      makes_integers_ |= step.op == Op::ToInt;
      if (step.op == Op::AddLog && !products_.contains(step.operands[1]))
        products_[step.operands[1]] = b_.cell(b_.real(1));
    });
  }

  void rewrite(ir::Block& block) {
    ir::walk_blocks(function_, block, [&](ir::Block& inner) {
      inner = b_.nested([&] {
        for (const Value value : inner) rewrite(value);
      });
    });
  }

  /// Minus infinity in place of anything that is not finite.
  Value total() {
    for (const auto& [factor, product] : products_) add_log(b_.load(product), factor);
    const Value total = b_.add(b_.load(sum_), b_.load(rejections_));
    constexpr double infinity = std::numeric_limits<double>::infinity();
    return b_.select(b_.less(total, b_.real(infinity)), total, b_.real(-infinity));
  }

 private:
  void rewrite(Value value) {
    const ir::Instruction& step = function_[value];
    if (step.op == Op::AddTarget) {
      b_.accumulate(sum_, b_.integer(0), step.operands[0]);
    } else if (step.op == Op::AddLog) {
      multiply(step.operands[0], step.operands[1]);
    } else if (step.op == Op::Check && may_go_on(step)) {
      b_.accumulate(
          rejections_, b_.integer(0),
          b_.select(step.operands[0], b_.real(0), b_.real(std::numeric_limits<double>::quiet_NaN())));
    } else {
      b_.append(value);
    }
  }

  /// Whether a point that fails the check can be carried along, since no index or count may depend on it.
  [[nodiscard]] bool may_go_on(const ir::Instruction& check) const {
    return !makes_integers_ && b_.module.messages[ir::entry(check)].role == ir::Message::Role::Reject &&
           compares_reals(function_, check.operands[0]);
  }

  void add_log(Value argument, Value factor) {
    b_.accumulate(sum_, b_.integer(0), b_.multiply(b_.make(Op::Log, {argument}, ir::Relaxed), factor));
  }

  /// The arguments of logarithms are multiplied, and the product starts afresh when it would leave its range.
  void multiply(Value argument, Value factor) {
    const Value cell = products_.at(factor);
    const Value before = b_.load(cell);
    const Value after = b_.multiply(before, argument);
    b_.store(cell, after);
    const Value is_usual =
        b_.both(b_.less(b_.real(1 / largest_product), after), b_.less(after, b_.real(largest_product)));
    b_.branch(b_.invert(is_usual), [&] {
      add_log(before, factor);
      // Two negative arguments must not cancel.
      b_.store(cell, b_.select(b_.less(argument, b_.real(0)),
                               b_.real(std::numeric_limits<double>::quiet_NaN()), argument));
    });
  }

  ir::Builder& b_;
  ir::Function& function_;
  Value sum_, rejections_;
  bool makes_integers_ = false;
  /// By the constant that multiplies the logarithm.
  std::map<Value, Value> products_;
};

}  // namespace

Value batch_points(ir::Module& module, ir::Function& function, std::int64_t count) {
  const Value point = function.parameters.back();
  const Value gradient = function.outputs > 0 ? function.parameters.front() : ir::none;
  const Value dimension = function.size_of(point);
  if (dimension == ir::none || function.as_integer(dimension).value_or(0) <= 0) return ir::none;

  const std::vector<Value> own_buffers = std::exchange(function.parameters, {});
  const auto add_parameter = [&](std::int64_t size) {
    const Value parameter = function.add_parameter(Kind::RealBuffer);
    function[parameter].operands = {function.integer(count * size)};
    return parameter;
  };
  const Value values = add_parameter(1);
  const Value gradients = gradient != ir::none ? add_parameter(function[dimension].payload) : ir::none;
  const Value points = add_parameter(function[dimension].payload);
  function.outputs = function.parameters.size() - 1;

  ir::Block body = std::exchange(function.body, {});
  ir::Builder b(module, function, function.body);
  b.loop(b.integer(count), [&](Value number) {
    for (const Value buffer : own_buffers) {
      function[buffer] = {.op = Op::Allocate, .kind = Kind::RealBuffer, .operands = {dimension}};
      b.append(buffer);
    }
    const Value start = b.multiply(number, dimension);
    b.loop(dimension, [&](Value i) { b.store(point, i, b.load(points, b.add(start, i))); });
    OwnTarget target(b, body);
    target.rewrite(body);
    for (const Value value : body) b.append(value);
    b.store(values, number, target.total());
    if (gradient != ir::none)
      b.loop(dimension, [&](Value i) { b.store(gradients, b.add(start, i), b.load(gradient, i)); });
  });
  return function.body.back();
}

}  // namespace jrjc::passes
