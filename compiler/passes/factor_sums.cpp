#include "compiler/passes/factor_sums.h"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <unordered_set>

#include "compiler/ir/nest.h"

namespace jrjc::passes {
namespace {

using ir::Instruction;
using ir::Op;
using ir::Value;

/// Moving a constant beyond this, or its reciprocal, could make a sum overflow or underflow.
constexpr double largest_constant = 0x1p40;

/// A square with more is the variable of a polynomial, which would get twice as long.
constexpr unsigned most_users_of_square = 3;

bool is_moderate(double constant) {
  return std::abs(constant) <= largest_constant && std::abs(constant) >= 1 / largest_constant;
}

/// What multiplies a term, and is the same in every iteration.
struct Factor {
  double constant = 1;
  Value value = ir::none;
  /// The product is zero where the term is, as with `Scale`.
  bool keeps_zero = false;

  auto operator<=>(const Factor&) const = default;
};

struct Product {
  Factor factor;
  /// `none` stands for 1.
  Value term = ir::none;
};

/// A factor, and the sum that the product goes to: a buffer and an index, or `none` for the target.
using Share = std::tuple<Value, Value, Factor>;

class LoopFactoring {
 public:
  LoopFactoring(ir::Builder& outside, Value loop)
      : outside_(outside),
        function_(outside.function),
        loop_(loop),
        old_body_(std::exchange(function_[loop].blocks[0], {})),
        inside_(outside.module, function_, function_[loop].blocks[0]),
        varying_(old_body_.begin(), old_body_.end()) {
    varying_.insert(loop);
    for (const Value value : old_body_) {
      for (const auto& [buffer, use] : ir::effects_of(outside.module, function_, value).uses)
        uses_[buffer] |= use;
    }
  }

  /// Appends the loop, and what goes before and after it, to the outer block.
  void run() {
    find_needed();
    for (const Value value : old_body_) {
      Instruction& step = function_[value];
      if (!is_addition(step)) {
        if (is_linear(step) && !needed_.contains(value)) products_[value] = take_apart(step);
        inside_.append(value);
        continue;
      }
      const Product product = product_of(step.operands.back());
      const bool is_target = step.op == Op::AddTarget;
      if (product.term != ir::none && (is_target || is_fixed_sum(step))) {
        shares_[product.term].emplace_back(is_target ? ir::none : step.operands[0],
                                           is_target ? ir::none : step.operands[1], product.factor);
      } else {
        step.operands.back() = whole(inside_, product);
        inside_.append(value);
      }
    }
    add_terms();
  }

 private:
  [[nodiscard]] bool is_addition(const Instruction& step) const {
    return (step.op == Op::AddTarget || step.op == Op::Accumulate) &&
           function_[step.operands.back()].kind == ir::Kind::Real;
  }

  [[nodiscard]] bool is_fixed_sum(const Instruction& addition) const {
    return !varying_.contains(addition.operands[0]) && !varying_.contains(addition.operands[1]) &&
           uses_.at(addition.operands[0]) == ir::Adds;
  }

  static bool is_linear(const Instruction& step) {
    return step.kind == ir::Kind::Real &&
           (step.op == Op::Negate || step.op == Op::Scale ||
            (step.op >= Op::Add && step.op <= Op::Multiply && ir::is_relaxed(step)));
  }

  /// What has a use other than in a sum stays whole. So does what is squared, whose factors' squares might
  /// overflow.
  void find_needed() {
    for (auto value = old_body_.rbegin(); value != old_body_.rend(); ++value) {
      const Instruction& step = function_[*value];
      for (const Value operand : step.operands) ++users_[operand];
      if (is_addition(step)) continue;
      if (!is_linear(step) || needed_.contains(*value)) {
        ir::walk(function_, {*value}, [&](Value user) {
          needed_.insert(function_[user].operands.begin(), function_[user].operands.end());
        });
      } else if (step.op == Op::Multiply && step.operands[0] == step.operands[1]) {
        needed_.insert(step.operands[0]);
      }
    }
  }

  [[nodiscard]] Product product_of(Value value) const {
    if (const auto found = products_.find(value); found != products_.end()) return found->second;
    if (varying_.contains(value)) return {.term = value};
    if (const double constant = function_.as_real(value).value_or(0); is_moderate(constant))
      return {{.constant = constant}};
    const Instruction& step = function_[value];
    if (step.op == Op::Negate) return {{.constant = -1, .value = step.operands[0]}};
    const double constant =
        step.op == Op::Multiply && ir::is_relaxed(step) ? function_.as_real(step.operands[1]).value_or(0) : 0;
    return {is_moderate(constant) ? Factor{constant, step.operands[0]} : Factor{.value = value}};
  }

  /// Equal operations give one value, so that terms and factors can be compared.
  Value make(ir::Builder& builder, Op op, Value x, Value y) {
    if (x == ir::none || y == ir::none) return x == ir::none ? y : x;
    if (op == Op::Multiply && y < x) std::swap(x, y);
    const auto [made, is_new] = made_.try_emplace({op, x, y});
    if (is_new) made->second = builder.make(op, {x, y}, ir::Relaxed);
    return made->second;
  }

  Value whole(ir::Builder& builder, const Product& product) {
    const Factor& factor = product.factor;
    const Value constant = builder.real(factor.constant);
    if (factor.value == ir::none) return make(builder, Op::Multiply, product.term, constant);
    const Value scale = make(outside_, Op::Multiply, factor.value, constant);
    return make(builder, factor.keeps_zero ? Op::Scale : Op::Multiply, product.term, scale);
  }

  /// Leaves only the constant outside.
  Product with_factor_inside(const Product& product) {
    Factor inner = product.factor;
    const double constant = std::exchange(inner.constant, 1);
    return {{.constant = constant},
            inner.value == ir::none ? product.term : whole(inside_, {inner, product.term})};
  }

  /// A weight times a square is taken as (weight x) x, whose first product the derivatives have too.
  Value multiply_terms(Value x, Value y) {
    if (x == ir::none || y == ir::none) return x == ir::none ? y : x;
    for (const auto& [weight, other] : {std::pair(x, y), std::pair(y, x)}) {
      const Instruction& square = function_[other];
      if (square.op == Op::Multiply && ir::is_relaxed(square) && square.operands[0] == square.operands[1] &&
          weight != other && !needed_.contains(other) && users_[other] <= most_users_of_square)
        return make(inside_, Op::Multiply, make(inside_, Op::Multiply, weight, square.operands[0]),
                    square.operands[0]);
    }
    return make(inside_, Op::Multiply, x, y);
  }

  Product multiply(Product x, Product y) {
    // Where one term is zero, a factor that keeps it so says nothing of the other term.
    if (x.term != ir::none && y.term != ir::none) {
      if (x.factor.keeps_zero) x = with_factor_inside(x);
      if (y.factor.keeps_zero) y = with_factor_inside(y);
    }
    const double constant = x.factor.constant * y.factor.constant;
    if (!is_moderate(constant))
      return {.term = make(inside_, Op::Multiply, whole(inside_, x), whole(inside_, y))};
    return {{constant, make(outside_, Op::Multiply, x.factor.value, y.factor.value),
             x.factor.keeps_zero || y.factor.keeps_zero},
            multiply_terms(x.term, y.term)};
  }

  Product scale(Product adjoint, Product partial) {
    const bool is_invariant = partial.term == ir::none;
    if (!is_invariant) {
      partial = with_factor_inside(partial);
      adjoint = with_factor_inside(adjoint);
    }
    const double constant = adjoint.factor.constant * partial.factor.constant;
    if (!is_moderate(constant))
      return {.term = make(inside_, Op::Scale, whole(inside_, adjoint), whole(inside_, partial))};
    if (!is_invariant) return {{.constant = constant}, make(inside_, Op::Scale, adjoint.term, partial.term)};
    return {{constant, make(outside_, Op::Scale, adjoint.factor.value, partial.factor.value), true},
            adjoint.term};
  }

  Product add(const Product& x, const Product& y) {
    if (x.term == ir::none || y.term == ir::none || x.factor.value != y.factor.value ||
        x.factor.keeps_zero != y.factor.keeps_zero)
      return {.term = make(inside_, Op::Add, whole(inside_, x), whole(inside_, y))};
    if (std::abs(x.factor.constant) == std::abs(y.factor.constant))
      return {x.factor,
              make(inside_, x.factor.constant == y.factor.constant ? Op::Add : Op::Subtract, x.term, y.term)};
    const auto scaled = [&](const Product& each) {
      return whole(inside_, {{.constant = each.factor.constant}, each.term});
    };
    return {{1, x.factor.value, x.factor.keeps_zero}, make(inside_, Op::Add, scaled(x), scaled(y))};
  }

  Product take_apart(const Instruction& step) {
    const Product x = product_of(step.operands.front());
    Product y = product_of(step.operands.back());
    if (step.op == Op::Negate || step.op == Op::Subtract) y.factor.constant = -y.factor.constant;
    switch (step.op) {
      case Op::Negate: return y;
      case Op::Multiply: return multiply(x, y);
      case Op::Scale: return scale(x, y);
      default: return add(x, y);
    }
  }

  static void add_to(ir::Builder& builder, const Share& share, Value term) {
    const auto& [buffer, index, factor] = share;
    if (buffer != ir::none) return builder.accumulate(buffer, index, term);
    builder.emit(Op::AddTarget, ir::Kind::Void, {term});
  }

  /// Terms that have the same shares, up to their sign, get one sum.
  void add_terms() {
    std::map<std::vector<Share>, Value> sums;
    for (auto& [term, shares] : shares_) {
      if (const Factor& factor = std::get<Factor>(shares.front());
          shares.size() == 1 && factor.value == ir::none && std::abs(factor.constant) == 1) {
        add_to(inside_, shares.front(), whole(inside_, {factor, term}));
        continue;
      }
      std::vector<Share> opposite = shares;
      for (Share& share : opposite) std::get<Factor>(share).constant *= -1;
      std::ranges::sort(shares);
      std::ranges::sort(opposite);
      const bool is_opposite = !sums.contains(shares) && sums.contains(opposite);
      const auto [sum, is_new] = sums.try_emplace(is_opposite ? opposite : shares);
      if (is_new) sum->second = outside_.cell(outside_.real(0));
      inside_.accumulate(sum->second, inside_.integer(0), is_opposite ? inside_.negate(term) : term);
    }
    const ir::Block after = inside_.nested([&] {
      for (const auto& [shares, cell] : sums) {
        for (const Share& share : shares)
          add_to(inside_, share, whole(inside_, {std::get<Factor>(share), inside_.load(cell)}));
      }
    });
    outside_.append(loop_);
    // With no iteration, a factor may be infinite or an index out of range.
    outside_.branch(outside_.less(outside_.integer(0), function_[loop_].operands[0]), [&] {
      for (const Value value : after) outside_.append(value);
    });
  }

  ir::Builder& outside_;
  ir::Function& function_;
  Value loop_;
  ir::Block old_body_;
  ir::Builder inside_;
  std::unordered_set<Value> varying_, needed_;
  std::unordered_map<Value, unsigned> uses_, users_;
  std::unordered_map<Value, Product> products_;
  std::map<std::tuple<Op, Value, Value>, Value> made_;
  /// By term.
  std::map<Value, std::vector<Share>> shares_;
};

}  // namespace

void factor_sums(ir::Module& module, ir::Function& function) {
  ir::walk_blocks(function, function.body, [&](ir::Block& block) {
    ir::Builder builder(module, function, block);
    double constant = 0;
    for (const Value value : std::exchange(block, {})) {
      const Instruction& step = function[value];
      if (step.op == Op::For) {
        LoopFactoring(builder, value).run();
      } else if (step.op == Op::AddTarget && is_moderate(function.as_real(step.operands[0]).value_or(0))) {
        constant += function.as_real(step.operands[0]).value_or(0);
      } else {
        builder.append(value);
      }
    }
    if (constant != 0) builder.emit(Op::AddTarget, ir::Kind::Void, {builder.real(constant)});
  });
}

}  // namespace jrjc::passes
