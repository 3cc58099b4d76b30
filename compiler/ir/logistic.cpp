#include "compiler/ir/logistic.h"

#include <optional>

namespace jrjc::ir {
namespace {

/// x < 0 ? u r : r, where u = exp(-|x|) and r = 1 / (1 + u).
struct Logistic {
  Value x, is_negative, u, r;
};

std::optional<Logistic> match(const Function& f, Value value) {
  const auto operand = [&](Value of, Op op, std::size_t position) {
    return f[of].op == op ? f[of].operands[position] : none;
  };
  if (f[value].op == Op::WithPartials) value = f[value].operands[0];
  const Value is_negative = operand(value, Op::Select, 0);
  const Value product = operand(value, Op::Select, 1);
  const Value r = operand(value, Op::Select, 2);
  const Value x = operand(is_negative, Op::Less, 0);
  const Value sum = operand(r, Op::Divide, 1);
  const Value u = operand(sum, Op::Add, 0);
  const Value size = operand(operand(operand(u, Op::Exp, 0), Op::Negate, 0), Op::Abs, 0);
  if (x == none || size == none || (size != x && size != operand(x, Op::Negate, 0))) return std::nullopt;
  const bool fits = f.as_real(f[is_negative].operands[1]) == 0 && f.as_real(f[r].operands[0]) == 1 &&
                    f.as_real(f[sum].operands[1]) == 1 && f[product].op == Op::Multiply &&
                    (f[product].operands == std::vector{u, r} || f[product].operands == std::vector{r, u});
  return fits ? std::optional(Logistic{x, is_negative, u, r}) : std::nullopt;
}

}  // namespace

Value log_odds_of(const Function& function, Value probability) {
  return match(function, probability).value_or(Logistic{}).x;
}

Value log_of_logistic(Builder& builder, Value probability, bool is_complement) {
  Builder& b = builder;
  const auto [x, is_negative, u, r] = match(b.function, probability).value_or(Logistic{});
  const Value linear =
      is_complement ? b.select(is_negative, b.real(0), b.negate(x)) : b.select(is_negative, x, b.real(0));
  const Value value = b.subtract(linear, b.make(Op::Log1p, {u}, Relaxed));
  if (b.function[probability].op != Op::WithPartials) return value;
  const Value partial = is_complement ? b.negate(b.function[probability].operands[0])
                                      : b.select(is_negative, r, b.multiply(u, r));
  return b.make(Op::WithPartials, {value, x, partial});
}

}  // namespace jrjc::ir
