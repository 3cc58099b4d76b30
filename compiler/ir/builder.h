#pragma once

#include <functional>
#include <utility>

#include "compiler/ir/ir.h"

namespace jrjc::ir {

/// Appends instructions to a block, folding constants and identities as it goes.
class Builder {
 public:
  Builder(Module& module, Function& function, Block& block)
      : module(module), function(function), block_(&block) {}
  virtual ~Builder() = default;

  Module& module;
  Function& function;

  /// A pure operation, whose kind follows from its operands. A `Rounding` is dropped where it means nothing.
  Value make(Op op, std::vector<Value> operands, std::int64_t payload = 0);
  /// A pure operation of a stated kind.
  Value make(Op op, Kind kind, std::vector<Value> operands, std::int64_t payload = 0);
  /// Any other instruction, as it is.
  Value emit(Op op, Kind kind, std::vector<Value> operands, std::int64_t payload = 0);
  /// Appends an instruction that is in no block.
  virtual void append(Value value) { block_->push_back(value); }

  Value integer(std::int64_t value) { return function.integer(value); }
  Value real(double value) { return function.real(value); }
  Value boolean(bool value) { return function.boolean(value); }
  Value zero(Kind kind) { return function.constant(kind, 0); }
  [[nodiscard]] Kind kind_of(Value value) const { return function[value].kind; }

  // On reals these four are relaxed, as suits the arithmetic that the compiler makes up.
  Value add(Value a, Value b) { return make(Op::Add, {a, b}, Relaxed); }
  Value subtract(Value a, Value b) { return make(Op::Subtract, {a, b}, Relaxed); }
  Value multiply(Value a, Value b) { return make(Op::Multiply, {a, b}, Relaxed); }
  Value reciprocal(Value a) { return make(Op::Divide, {real(1), a}, Relaxed); }

  Value negate(Value a) { return make(Op::Negate, {a}); }
  Value less(Value a, Value b) { return make(Op::Less, {a, b}); }
  Value less_equal(Value a, Value b) { return make(Op::LessEqual, {a, b}); }
  Value equal(Value a, Value b) { return make(Op::Equal, {a, b}); }
  Value both(Value a, Value b) { return make(Op::And, {a, b}); }
  Value either(Value a, Value b) { return make(Op::Or, {a, b}); }
  Value invert(Value a) { return make(Op::Not, {a}); }
  Value select(Value condition, Value a, Value b) { return make(Op::Select, {condition, a, b}); }
  Value at_least_zero(Value a) { return make(Op::Max, {a, integer(0)}); }
  /// Among booleans, integers and reals. A number is true unless it is zero.
  Value convert(Value value, Kind kind);

  Value allocate(Kind element, Value size, std::size_t message = 0);
  /// A cell that holds `initial`.
  Value cell(Value initial);
  Value zeros(Value size);
  Value load(Value buffer, Value index);
  Value load(Value cell) { return load(cell, integer(0)); }
  void store(Value buffer, Value index, Value value) { emit(Op::Store, Kind::Void, {buffer, index, value}); }
  void store(Value cell, Value value) { store(cell, integer(0), value); }
  void accumulate(Value buffer, Value index, Value value) {
    emit(Op::Accumulate, Kind::Void, {buffer, index, value});
  }
  void fill(Value buffer, Value value) { emit(Op::Fill, Kind::Void, {buffer, value}); }

  /// The block being written. A loop or branch joins it only once it is complete.
  [[nodiscard]] Block& block() const { return *block_; }
  /// Appends what `body` emits to `block`.
  void within(Block& block, const std::function<void()>& body);
  /// What `body` emits, as a block of its own.
  Block nested(const std::function<void()>& body);
  void loop(Value count, const std::function<void(Value index)>& body, bool descending = false);
  void repeat(Value cell, const std::function<void()>& body);
  /// A constant condition emits its branch in place.
  void branch(Value condition, const std::function<void()>& if_true,
              const std::function<void()>& if_false = {});
  void branch(Value condition, Block if_true, Block if_false);

 protected:
  /// Gives a pure instruction that did not fold its value.
  virtual Value place(Instruction instruction);
  /// A loop that is in no block yet, so that its body can use its index.
  Value start_loop(Value count, bool descending);

 private:
  Block* block_;
};

}  // namespace jrjc::ir
