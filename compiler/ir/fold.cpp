#include "compiler/ir/fold.h"

#include <algorithm>
#include <cmath>

#include "compiler/ir/logistic.h"
#include "compiler/ir/range.h"
#include "stdlib/native/natives.h"

namespace jrjc::ir {
namespace {

/// An instruction's first operands, and ways to look into them.
struct Pattern {
  Builder& b;
  const Function& f;
  Op op;
  Value x, y;

  [[nodiscard]] bool is(Value value, Op wanted) const { return f[value].op == wanted; }
  [[nodiscard]] Value operand(Value value, std::size_t position) const { return f[value].operands[position]; }
  /// Whether it is something plus a constant.
  [[nodiscard]] bool is_offset(Value value) const {
    return is(value, Op::Add) && f.is_constant(operand(value, 1));
  }
  /// Whether it chooses between constants.
  [[nodiscard]] bool is_choice(Value value) const {
    return is(value, Op::Select) && f.is_constant(operand(value, 1)) && f.is_constant(operand(value, 2));
  }
};

Value evaluate_integers(Builder& b, Op op, std::int64_t x, std::int64_t y) {
  const auto wrapped = [&](std::uint64_t bits) { return b.integer(static_cast<std::int64_t>(bits)); };
  const auto ux = static_cast<std::uint64_t>(x);
  const auto uy = static_cast<std::uint64_t>(y);
  switch (op) {
    case Op::Add: return wrapped(ux + uy);
    case Op::Subtract: return wrapped(ux - uy);
    case Op::Multiply: return wrapped(ux * uy);
    case Op::Negate: return wrapped(0 - ux);
    case Op::Quotient: return y == -1 ? wrapped(0 - ux) : b.integer(y == 0 ? x : x / y);
    case Op::Remainder: return b.integer(y == 0 || y == -1 ? 0 : x % y);
    case Op::Equal: return b.boolean(x == y);
    case Op::InRange: return b.boolean(ux < uy);
    case Op::ToReal: return b.real(static_cast<double>(x));
    default: return none;
  }
}

Value evaluate_reals(Builder& b, Op op, double x, double y) {
  switch (op) {
    case Op::Add: return b.real(x + y);
    case Op::Subtract: return b.real(x - y);
    case Op::Multiply: return b.real(x * y);
    case Op::Negate: return b.real(-x);
    case Op::Divide: return b.real(x / y);
    case Op::Less: return b.boolean(x < y);
    case Op::LessEqual: return b.boolean(x <= y);
    case Op::Equal: return b.boolean(x == y);
    case Op::ToInt: return std::abs(x) < 0x1p62 ? b.integer(static_cast<std::int64_t>(x)) : none;
    case Op::Abs: return b.real(std::abs(x));
    case Op::Floor: return b.real(std::floor(x));
    case Op::Ceil: return b.real(std::ceil(x));
    case Op::Trunc: return b.real(std::trunc(x));
    case Op::Round: return b.real(std::round(x));
    case Op::Sqrt: return b.real(std::sqrt(x));
    case Op::Exp: return b.real(std::exp(x));
    case Op::Expm1: return b.real(std::expm1(x));
    case Op::Sin: return b.real(std::sin(x));
    case Op::Cos: return b.real(std::cos(x));
    case Op::Log: return b.real(std::log(x));
    case Op::Log1p: return b.real(std::log1p(x));
    default: return none;
  }
}

Value evaluate_native(Builder& b, const Instruction& call) {
  std::vector<double> arguments;
  for (const Value operand : call.operands) {
    const auto known = b.function.as_real(operand);
    if (!known) return none;
    arguments.push_back(*known);
  }
  return b.real(native::find_scalar_function(b.module.natives[entry(call)].name)(arguments.data()));
}

/// Sums keep their constant outermost, so that shifts of an index cancel.
Value fold_integer_sum(const Pattern& p) {
  auto& [b, f, op, x, y] = p;
  if (f.as_integer(y) == 0) return x;
  if (op == Op::Subtract) {
    if (x == y) return b.integer(0);
    if (f.is_constant(y)) return b.add(x, b.negate(y));
    if (p.is(x, Op::Add) && p.operand(x, 0) == y) return p.operand(x, 1);
    if (p.is(x, Op::Add) && p.operand(x, 1) == y) return p.operand(x, 0);
  }
  if (p.is_offset(x) && f.is_constant(y)) return b.add(p.operand(x, 0), b.add(p.operand(x, 1), y));
  if (p.is_offset(x)) return b.add(b.make(op, {p.operand(x, 0), y}), p.operand(x, 1));
  if (p.is_offset(y)) return b.make(op, {b.make(op, {x, p.operand(y, 0)}), p.operand(y, 1)});
  return none;
}

Value fold_integers(const Pattern& p) {
  auto& [b, f, op, x, y] = p;
  const Range left = f[x].range;
  const Range right = f[y].range;
  switch (op) {
    case Op::Add:
    case Op::Subtract: return fold_integer_sum(p);
    case Op::Multiply:
      if (f.as_integer(y) == 0) return y;
      if (f.as_integer(y) == 1) return x;
      if (f.is_constant(y) && p.is_offset(x)) {
        return b.add(b.multiply(p.operand(x, 0), y), b.multiply(p.operand(x, 1), y));
      }
      return none;
    case Op::Quotient: return f.as_integer(y) == 1 ? x : none;
    case Op::Min: return x == y || left.high <= right.low ? x : right.high <= left.low ? y : none;
    case Op::Max: return x == y || left.low >= right.high ? x : right.low >= left.high ? y : none;
    case Op::Less:
      if (left.high < right.low) return b.boolean(true);
      return x == y || left.low >= right.high ? b.boolean(false) : none;
    case Op::LessEqual:
      if (x == y || left.high <= right.low) return b.boolean(true);
      return left.low > right.high ? b.boolean(false) : none;
    case Op::Equal:
      if (x == y) return b.boolean(true);
      return left.high < right.low || right.high < left.low ? b.boolean(false) : none;
    case Op::InRange: return is_in_range(f, x, y) ? b.boolean(true) : none;
    default: return none;
  }
}

bool is_finite(const Module& module, const Function& f, Value value) {
  const Instruction& source = f[value];
  switch (source.op) {
    case Op::Constant: return std::isfinite(f.as_real(value).value_or(0));
    case Op::ToReal: return true;
    case Op::Negate: return is_finite(module, f, source.operands[0]);
    case Op::Import: return module.globals[entry(source)].is_finite;
    case Op::Load:
      return f[source.operands[0]].op == Op::Global && module.globals[entry(f[source.operands[0]])].is_finite;
    default: return false;
  }
}

/// Whether it is NaN, or has no minus sign even if it is zero.
bool is_unsigned(const Function& f, Value value, int depth = 0) {
  constexpr int deepest = 6;
  const Instruction& source = f[value];
  const auto operand = [&](std::size_t position) {
    return depth < deepest && is_unsigned(f, source.operands[position], depth + 1);
  };
  switch (source.op) {
    case Op::Constant: return source.payload >= 0;
    case Op::Exp:
    case Op::Abs: return true;
    case Op::Multiply: return source.operands[0] == source.operands[1] || (operand(0) && operand(1));
    case Op::Add:
    case Op::Divide: return operand(0) && operand(1);
    case Op::Select: return operand(1) && operand(2);
    case Op::WithPartials: return operand(0);
    default: return false;
  }
}

/// Whether adding zero is sure to leave it as it is.
bool is_never_minus_zero(const Function& f, Value value) {
  return f[value].op == Op::ToReal || is_unsigned(f, value);
}

/// The constant of a relaxed product, if it is moderate enough to be merged with another.
std::optional<double> moderate_factor(const Function& f, Value value) {
  constexpr double largest = 0x1p40;
  const double constant = f[value].op == Op::Multiply ? f.as_real(f[value].operands[1]).value_or(0) : 0;
  return is_relaxed(f[value]) && std::abs(constant) <= largest && std::abs(constant) >= 1 / largest
             ? std::optional(constant)
             : std::nullopt;
}

/// Where the inner operation would overflow or underflow, the result is the exact one instead.
Value fold_relaxed_logarithm(const Pattern& p) {
  auto& [b, f, op, x, y] = p;
  const auto log = [&p](Value value) { return p.b.make(Op::Log, {value}, Relaxed); };
  if (p.is(x, Op::Exp)) return p.operand(x, 0);
  if (log_odds_of(f, x) != none) return log_of_logistic(b, x, false);
  if (const double factor = p.is(x, Op::Multiply) ? f.as_real(p.operand(x, 1)).value_or(0) : 0;
      factor > 0 && std::isfinite(factor) && log_odds_of(f, p.operand(x, 0)) != none)
    return b.add(log(p.operand(x, 0)), log(p.operand(x, 1)));
  if (p.is(x, Op::Sqrt)) return b.multiply(log(p.operand(x, 0)), b.real(0.5));
  if (p.is(x, Op::Divide) && f.as_real(p.operand(x, 0)) == 1) return b.negate(log(p.operand(x, 1)));
  return none;
}

Value fold_real_sum(const Pattern& p, std::int64_t rounding) {
  auto& [b, f, op, x, y] = p;
  const bool adds = op == Op::Add;
  const auto left = f.as_real(x);
  const auto right = f.as_real(y);
  const bool ignores_sign = rounding == Relaxed;
  if (right == 0 && (ignores_sign || std::signbit(*right) == adds || is_never_minus_zero(f, x))) return x;
  if (!adds && left == 0 && (ignores_sign || std::signbit(*left))) return b.negate(y);
  if (p.is(y, Op::Negate)) return b.make(adds ? Op::Subtract : Op::Add, {x, p.operand(y, 0)}, rounding);
  if (adds && p.is(x, Op::Negate)) return b.make(Op::Subtract, {y, p.operand(x, 0)}, rounding);
  return none;
}

/// A check of a scale or a probability need not wait for the exponential that makes it.
Value fold_bound(const Pattern& p) {
  auto& [b, f, op, x, y] = p;
  // The logarithms of half the least double, and of the greatest.
  constexpr double underflow = -745.1332191019412;
  constexpr double overflow = 709.782712893384;
  const bool is_from_zero = f.as_real(x) == 0;
  if (op == Op::LessEqual) {
    const Value odds = is_from_zero ? log_odds_of(f, y) : f.as_real(y) == 1 ? log_odds_of(f, x) : none;
    const Value number = odds == none && is_from_zero && p.is(y, Op::Exp) ? p.operand(y, 0) : odds;
    return number != none ? b.equal(number, number) : none;
  }
  if (is_from_zero && p.is(y, Op::Exp)) return b.less(b.real(underflow), p.operand(y, 0));
  return p.is(x, Op::Exp) && f.as_real(y) == HUGE_VAL ? b.less_equal(p.operand(x, 0), b.real(overflow))
                                                      : none;
}

Value fold_reals(const Pattern& p, std::int64_t rounding) {
  auto& [b, f, op, x, y] = p;
  const auto left = f.as_real(x);
  const auto right = f.as_real(y);
  switch (op) {
    case Op::Add:
    case Op::Subtract: return fold_real_sum(p, rounding);
    case Op::Multiply:
      if (right == 1) return x;
      if (right == -1) return b.negate(x);
      if (const auto inner = right && rounding == Relaxed ? moderate_factor(f, x) : std::nullopt;
          inner && std::isnormal(*inner * right.value_or(0)))
        return b.multiply(p.operand(x, 0), b.real(*inner * right.value_or(0)));
      return right && p.is(x, Op::Negate) ? b.make(op, {p.operand(x, 0), b.negate(y)}, rounding) : none;
    case Op::Divide:
      if (right == 1) return x;
      return rounding == Relaxed && left != 1 ? b.multiply(x, b.reciprocal(y)) : none;
    case Op::Negate: return p.is(x, Op::Negate) ? p.operand(x, 0) : none;
    case Op::Abs: return p.is(x, Op::Negate) ? b.make(op, {p.operand(x, 0)}) : none;
    case Op::Log: return rounding == Relaxed ? fold_relaxed_logarithm(p) : none;
    case Op::Log1p:
      return rounding == Relaxed && p.is(x, Op::Negate) && log_odds_of(f, p.operand(x, 0)) != none
                 ? log_of_logistic(b, p.operand(x, 0), true)
                 : none;
    case Op::Less:
    case Op::LessEqual: return fold_bound(p);
    case Op::Varies: return left || p.is(x, Op::ToReal) ? b.integer(0) : none;
    case Op::Scale:
      if (left == 0) return x;
      if (p.is_choice(x))
        return b.select(p.operand(x, 0), b.make(op, {p.operand(x, 1), y}), b.make(op, {p.operand(x, 2), y}));
      return left || is_finite(b.module, f, y) ? b.multiply(x, y) : none;
    default: return none;
  }
}

Value fold_logic(const Pattern& p) {
  auto& [b, f, op, x, y] = p;
  if (op == Op::Not) {
    if (const auto known = f.as_integer(x)) return b.boolean(*known == 0);
    return p.is(x, Op::Not) ? p.operand(x, 0) : none;
  }
  if (const auto known = f.as_integer(y)) return (*known != 0) == (op == Op::And) ? x : y;
  return x == y ? x : none;
}

Value fold_select(const Pattern& p, Value otherwise) {
  auto& [b, f, op, condition, chosen] = p;
  if (const auto known = f.as_integer(condition)) return *known != 0 ? chosen : otherwise;
  if (chosen == otherwise) return chosen;
  if (p.is(condition, Op::Not)) return b.select(p.operand(condition, 0), otherwise, chosen);
  if (f[chosen].kind == Kind::Bool)
    return b.either(b.both(condition, chosen), b.both(b.invert(condition), otherwise));
  return none;
}

bool is_commutative(Op op) {
  return op == Op::Add || op == Op::Multiply || op == Op::Min || op == Op::Max || op == Op::Equal ||
         op == Op::And || op == Op::Or;
}

}  // namespace

Value fold(Builder& builder, Instruction& instruction) {
  const Function& f = builder.function;
  const Op op = instruction.op;
  std::vector<Value>& operands = instruction.operands;
  if (op == Op::NativeScalar) return evaluate_native(builder, instruction);
  if (op == Op::Global) return none;
  if (op == Op::WithPartials)
    return std::ranges::all_of(operands, [&](Value operand) { return f.is_constant(operand); }) ? operands[0]
                                                                                                : none;
  if (op == Op::Import) {
    const Global& global = builder.module.globals[entry(instruction)];
    if (global.same_as) instruction.payload = static_cast<std::int64_t>(*global.same_as);
    return global.constant ? builder.function.constant(instruction.kind, *global.constant) : none;
  }
  if (is_commutative(op) && std::pair(f.is_constant(operands[0]), operands[0]) >
                                std::pair(f.is_constant(operands[1]), operands[1])) {
    std::swap(operands[0], operands[1]);
  }
  const Pattern p{builder, f, op, operands[0], operands[operands.size() > 1 ? 1 : 0]};
  if (op == Op::Select) return fold_select(p, operands[2]);
  const Kind kind = f[p.x].kind;
  if (kind == Kind::Bool) return fold_logic(p);

  if (f.is_constant(p.x) && f.is_constant(p.y)) {
    const std::int64_t x = f[p.x].payload;
    const std::int64_t y = f[p.y].payload;
    const Value result =
        kind == Kind::Int ? evaluate_integers(builder, op, x, y)
                          : evaluate_reals(builder, op, std::bit_cast<double>(x), std::bit_cast<double>(y));
    if (result != none) return result;
  }
  // A truth value that passed through a number.
  if (p.is_choice(p.x) && (op == Op::ToReal || (op == Op::Equal && f.is_constant(p.y)))) {
    const auto apply = [&](Value choice) {
      return op == Op::ToReal ? builder.make(op, {choice}) : builder.make(op, {choice, p.y});
    };
    return builder.select(p.operand(p.x, 0), apply(p.operand(p.x, 1)), apply(p.operand(p.x, 2)));
  }
  return kind == Kind::Int ? fold_integers(p) : fold_reals(p, instruction.payload);
}

}  // namespace jrjc::ir
