#include <algorithm>
#include <string>

#include "compiler/autodiff/forward_sweep.h"
#include "compiler/autodiff/rules.h"
#include "compiler/autodiff/second_order.h"

namespace jrjc::autodiff {
namespace {

using ir::Kind;
using ir::Op;
using ir::Value;

/// A tangent is the derivative along the direction.
class DirectionalSweep final : public ForwardSweep {
 public:
  using ForwardSweep::ForwardSweep;

 private:
  Value derive(ir::Builder& b, Value value) override {
    if (function_[value].op == Op::Select) return derive_select(b, function_[value]);
    Value sum = ir::none;
    for (const std::size_t position : inputs_of(value)) {
      const Value term = push_forward(b, value, position);
      sum = sum == ir::none ? term : b.add(sum, term);
    }
    return sum;
  }

  Value push_forward(ir::Builder& b, Value value, std::size_t position) {
    const std::vector<Value>& operands = function_[value].operands;
    const Value change = tangent(operands[position]);
    switch (function_[value].op) {
      case Op::Scale:
        return position == 0 ? b.make(Op::Scale, {change, operands[1]})
                             : b.make(Op::Scale, {operands[0], change});
      // The library's partials build smooth functions from |x| and tests of x < 0, so zero must count as
      // positive here too.
      case Op::Abs: return b.select(b.less(operands[0], b.real(0)), b.negate(change), change);
      case Op::NativeScalar: return b.make(Op::Scale, {change, native_partial(b, value, position)});
      default: return pull_back(b, value, position, change, false, [](Value same) { return same; });
    }
  }

  /// A test of equality guards one point, such as an adjoint of zero. A direction that breaks the tie takes
  /// the other branch, whose tangent is then the right one if it exists.
  Value derive_select(ir::Builder& b, const ir::Instruction& select) {
    Value condition = select.operands[0];
    const Value otherwise = tangent(select.operands[2]);
    const ir::Instruction& test = function_[condition];
    if (test.op == Op::Equal && (has_tangent(test.operands[0]) || has_tangent(test.operands[1]))) {
      const Value stays_tied = b.equal(tangent(test.operands[0]), tangent(test.operands[1]));
      const Value exists = b.less(b.make(Op::Abs, {otherwise}), b.real(std::numeric_limits<double>::max()));
      condition = b.both(condition, b.either(stays_tied, b.invert(exists)));
    }
    return b.select(condition, tangent(select.operands[1]), otherwise);
  }

  Value call(ir::Builder& b, const std::string& name, std::vector<Value> arguments) {
    auto native = std::ranges::find(module_.natives, name, &ir::Native::name);
    if (native == module_.natives.end()) native = module_.natives.insert(native, {.name = name});
    return b.make(Op::NativeScalar, Kind::Real, std::move(arguments), native - module_.natives.begin());
  }

  /// Of a native function that is part of a first derivative.
  Value native_partial(ir::Builder& b, Value value, std::size_t position) {
    const std::string name = module_.natives[ir::entry(function_[value])].name;
    std::vector<Value> arguments = function_[value].operands;
    const Value x = arguments[position];
    if (name == "c_tan") return b.add(b.real(1), b.multiply(value, value));
    if (name == "c_sinh") return call(b, "c_cosh", {x});
    if (name == "c_cosh") return call(b, "c_sinh", {x});
    if (name == "c_hypot") return b.make(Op::Divide, {x, value});
    if (name == "polygamma") return call(b, name, {b.add(arguments[0], b.real(1)), x});
    if (name == "c_pow" && position == 1) return b.make(Op::Scale, {value, b.make(Op::Log, {arguments[0]})});
    if (name == "c_pow")
      return b.make(Op::Scale, {arguments[1], call(b, name, {x, b.subtract(arguments[1], b.real(1))})});
    // The others are special functions, for which a central difference keeps about ten digits.
    constexpr double relative_step = 6e-6;
    const Value step = b.multiply(b.select(b.equal(x, b.real(0)), b.real(1), x), b.real(relative_step));
    arguments[position] = b.add(x, step);
    const Value above = call(b, name, arguments);
    arguments[position] = b.subtract(x, step);
    return b.make(Op::Divide, {b.subtract(above, call(b, name, arguments)), b.add(step, step)});
  }

  void accumulate(ir::Builder& b, Value tangents, Value index, Value change) override {
    b.accumulate(tangents, index, change);
  }

  /// C = A B is linear in each factor, and so is its adjoint, so the same native gives their tangents.
  bool derive_native(ir::Builder& b, Value call, std::span<const Matrix> operands) override {
    const ir::Instruction& instruction = function_[call];
    if (module_.natives[ir::entry(instruction)].name != "dense_multiply") return false;
    const auto again = [&](std::initializer_list<std::pair<Value, Value>> buffers) {
      std::vector<Value> values;
      for (const Matrix* shape = operands.data(); const auto& [buffer, adjoints] : buffers) {
        values.insert(values.end(),
                      {buffer, adjoints != ir::none ? adjoints : b.integer(0), shape->rows, shape->columns});
        ++shape;
      }
      b.emit(instruction.op, Kind::Void, std::move(values), instruction.payload);
    };
    const Matrix& result = operands[0];
    const Matrix& left = operands[1];
    const Matrix& right = operands[2];
    if (instruction.op == Op::NativeAdjoint) {
      again({{result.values, result.adjoint_tangents},
             {left.values, left.adjoint_tangents},
             {right.values, right.adjoint_tangents}});
      if (left.tangents != ir::none && right.adjoints != ir::none)
        again(
            {{result.values, result.adjoints}, {left.tangents, {}}, {right.values, right.adjoint_tangents}});
      if (right.tangents != ir::none && left.adjoints != ir::none)
        again({{result.values, result.adjoints}, {left.values, left.adjoint_tangents}, {right.tangents, {}}});
      return true;
    }
    const Value size = b.multiply(result.rows, result.columns);
    for (const auto& [first, second] :
         {std::pair(left.tangents, right.values), {left.values, right.tangents}}) {
      if (first == ir::none || second == ir::none) continue;
      const Value term = b.allocate(Kind::Real, size);
      again({{term, {}}, {first, {}}, {second, {}}});
      b.loop(size, [&](Value index) { b.accumulate(result.tangents, index, b.load(term, index)); });
    }
    return true;
  }
};

}  // namespace

bool make_hessian_product(ir::Module& module, ir::Function& function) {
  return DirectionalSweep(module, function).run();
}

}  // namespace jrjc::autodiff
