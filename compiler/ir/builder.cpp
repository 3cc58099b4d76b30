#include "compiler/ir/builder.h"

#include "compiler/ir/fold.h"
#include "compiler/ir/range.h"

namespace jrjc::ir {

Value Builder::make(Op op, std::vector<Value> operands, std::int64_t payload) {
  Kind kind = kind_of(operands[op == Op::Select ? 1 : 0]);
  if (op >= Op::Less && op <= Op::Not) kind = Kind::Bool;
  if (op == Op::ToReal) kind = Kind::Real;
  if (op == Op::ToInt) kind = Kind::Int;
  return make(op, kind, std::move(operands), payload);
}

Value Builder::make(Op op, Kind kind, std::vector<Value> operands, std::int64_t payload) {
  Instruction instruction{.op = op, .kind = kind, .payload = payload, .operands = std::move(operands)};
  if (op <= Op::Scale && !has_rounding(instruction)) instruction.payload = 0;
  if (const Value folded = fold(*this, instruction)) return folded;
  if (kind == Kind::Int) instruction.range = range_of(module, function, instruction);
  return place(std::move(instruction));
}

Value Builder::place(Instruction instruction) {
  const Value value = function.add(std::move(instruction));
  append(value);
  return value;
}

Value Builder::emit(Op op, Kind kind, std::vector<Value> operands, std::int64_t payload) {
  const Value value =
      function.add({.op = op, .kind = kind, .payload = payload, .operands = std::move(operands)});
  append(value);
  return value;
}

Value Builder::convert(Value value, Kind kind) {
  const Kind from = kind_of(value);
  if (from == kind) return value;
  if (kind == Kind::Bool) return invert(equal(value, zero(from)));
  if (from == Kind::Bool) return select(value, kind == Kind::Int ? integer(1) : real(1), zero(kind));
  return make(kind == Kind::Real ? Op::ToReal : Op::ToInt, {value});
}

Value Builder::allocate(Kind element, Value size, std::size_t message) {
  return emit(Op::Allocate, buffer_kind(element), {size}, static_cast<std::int64_t>(message));
}

Value Builder::cell(Value initial) {
  const Value buffer = allocate(kind_of(initial), integer(1));
  store(buffer, initial);
  return buffer;
}

Value Builder::zeros(Value size) {
  const Value buffer = allocate(Kind::Real, size);
  fill(buffer, real(0));
  return buffer;
}

Value Builder::load(Value buffer, Value index) {
  return emit(Op::Load, element_kind(kind_of(buffer)), {buffer, index});
}

void Builder::within(Block& block, const std::function<void()>& body) {
  Block* outer = std::exchange(block_, &block);
  if (body) body();
  block_ = outer;
}

Block Builder::nested(const std::function<void()>& body) {
  Block block;
  within(block, body);
  return block;
}

Value Builder::start_loop(Value count, bool descending) {
  const std::int64_t most = function[count].range.high;
  return function.add({.op = Op::For,
                       .kind = Kind::Int,
                       .payload = descending ? 1 : 0,
                       .operands = {count},
                       .range = {0, most > 0 ? most - 1 : 0}});
}

void Builder::loop(Value count, const std::function<void(Value)>& body, bool descending) {
  if (function[count].range.high <= 0) return;
  const Value index = start_loop(count, descending);
  Block block = nested([&] { body(index); });
  function[index].blocks.push_back(std::move(block));
  append(index);
}

void Builder::repeat(Value cell, const std::function<void()>& body) {
  Block block = nested(body);
  append(function.add({.op = Op::Repeat, .operands = {cell}, .blocks = {std::move(block)}}));
}

void Builder::branch(Value condition, const std::function<void()>& if_true,
                     const std::function<void()>& if_false) {
  if (const auto known = function.as_integer(condition)) {
    const auto& taken = *known != 0 ? if_true : if_false;
    if (taken) taken();
    return;
  }
  Block first = nested(if_true);
  branch(condition, std::move(first), nested(if_false));
}

void Builder::branch(Value condition, Block if_true, Block if_false) {
  if (if_true.empty() && if_false.empty()) return;
  append(function.add(
      {.op = Op::If, .operands = {condition}, .blocks = {std::move(if_true), std::move(if_false)}}));
}

}  // namespace jrjc::ir
