#include "compiler/autodiff/rules.h"

#include "jrjc/error.h"

namespace jrjc::autodiff {

using ir::Op;
using ir::Value;

Value pull_back(ir::Builder& builder, Value value, std::size_t position, Value adjoint, bool is_finite,
                const std::function<Value(Value)>& primal) {
  ir::Builder& b = builder;
  const ir::Instruction& instruction = b.function[value];
  const auto input = [&](std::size_t which) { return primal(instruction.operands[which]); };
  // A value that was computed but not used may have an infinite derivative, and its zero adjoint must stay
  // zero.
  const bool has_finite_partials = is_finite && (instruction.op == Op::Multiply || instruction.op == Op::Exp);
  const auto times = [&](Value partial) {
    return b.make(has_finite_partials ? Op::Multiply : Op::Scale, {adjoint, partial}, ir::Relaxed);
  };
  const Value zero = b.real(0);
  const Value one = b.real(1);
  switch (instruction.op) {
    case Op::Add: return adjoint;
    case Op::Subtract: return position == 0 ? adjoint : b.negate(adjoint);
    case Op::Negate: return b.negate(adjoint);
    case Op::Multiply: return times(input(1 - position));
    case Op::Divide: {
      const Value inverse = instruction.operands[0] == one ? primal(value) : b.reciprocal(input(1));
      if (position == 0) return times(inverse);
      // The partial alone, -x / y^2, would overflow or underflow for divisors beyond 1e154 or its inverse.
      return b.negate(b.make(Op::Scale, {times(primal(value)), inverse}));
    }
    case Op::Select:
      return position == 1 ? b.select(input(0), adjoint, zero) : b.select(input(0), zero, adjoint);
    case Op::Abs:
      return b.select(b.less(input(0), zero), b.negate(adjoint),
                      b.select(b.equal(input(0), zero), zero, adjoint));
    // As in Stan, the derivative at zero is zero, since the root of what has underflowed must stay usable.
    case Op::Sqrt:
      return times(
          b.select(b.equal(primal(value), zero), zero, b.multiply(b.reciprocal(primal(value)), b.real(0.5))));
    case Op::Exp: return times(primal(value));
    case Op::Expm1: return times(b.make(Op::Exp, {input(0)}, ir::Relaxed));
    case Op::Sin: return times(b.make(Op::Cos, {input(0)}, ir::Relaxed));
    case Op::Cos: return b.negate(times(b.make(Op::Sin, {input(0)}, ir::Relaxed)));
    case Op::Log: return times(b.reciprocal(input(0)));
    case Op::Log1p: return times(b.reciprocal(b.add(input(0), one)));
    case Op::WithPartials: return times(input(position + 1));
    default: throw InternalError("no derivative for " + std::string(ir::name_of(instruction.op)));
  }
}

}  // namespace jrjc::autodiff
