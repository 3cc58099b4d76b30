#include "compiler/ir/ir.h"

#include <array>

namespace jrjc::ir {

Value Function::add(Instruction instruction) {
  instructions_.push_back(std::move(instruction));
  return static_cast<Value>(instructions_.size() - 1);
}

Value Function::add_parameter(Kind kind, bool resizable) {
  parameters.push_back(add({.op = Op::Parameter, .kind = kind, .payload = resizable ? 1 : 0}));
  return parameters.back();
}

Value Function::constant(Kind kind, std::int64_t bits) {
  Value& value = constants_[static_cast<int>(kind) - static_cast<int>(Kind::Bool)][bits];
  if (value == none) {
    value = add({.kind = kind, .payload = bits, .range = kind == Kind::Int ? Range{bits, bits} : Range{}});
  }
  return value;
}

std::optional<std::int64_t> Function::as_integer(Value value) const {
  const Instruction& instruction = (*this)[value];
  if (instruction.op != Op::Constant || (instruction.kind != Kind::Int && instruction.kind != Kind::Bool)) {
    return std::nullopt;
  }
  return instruction.payload;
}

std::optional<double> Function::as_real(Value value) const {
  const Instruction& instruction = (*this)[value];
  if (instruction.op != Op::Constant || instruction.kind != Kind::Real) return std::nullopt;
  return std::bit_cast<double>(instruction.payload);
}

Value Function::size_of(Value buffer) const {
  const Instruction& instruction = (*this)[buffer];
  return instruction.operands.empty() ? none : instruction.operands[0];
}

bool Function::is_resizable(Value buffer) const {
  const Instruction& instruction = (*this)[buffer];
  return instruction.op == Op::AllocateResizable ||
         (instruction.op == Op::Parameter && instruction.payload != 0);
}

std::size_t Module::add_function(std::string name) {
  functions.emplace_back().name = std::move(name);
  return functions.size() - 1;
}

std::size_t Module::add_global(std::string name, Stage stage) {
  globals.push_back({.name = std::move(name), .stage = stage});
  return globals.size() - 1;
}

void make_copy(Function& function, Value value, Value other) {
  const Kind kind = function[other].kind;
  function[value] = {.op = Op::Add, .kind = kind, .operands = {other, function.additive_identity(kind)}};
}

std::string_view name_of(Op op) {
  static constexpr auto names = std::to_array<std::string_view>({"constant",
                                                                 "parameter",
                                                                 "add",
                                                                 "subtract",
                                                                 "multiply",
                                                                 "negate",
                                                                 "divide",
                                                                 "quotient",
                                                                 "remainder",
                                                                 "min",
                                                                 "max",
                                                                 "less",
                                                                 "less_equal",
                                                                 "equal",
                                                                 "in_range",
                                                                 "and",
                                                                 "or",
                                                                 "not",
                                                                 "select",
                                                                 "to_real",
                                                                 "to_int",
                                                                 "abs",
                                                                 "floor",
                                                                 "ceil",
                                                                 "trunc",
                                                                 "round",
                                                                 "sqrt",
                                                                 "exp",
                                                                 "expm1",
                                                                 "sin",
                                                                 "cos",
                                                                 "log",
                                                                 "log1p",
                                                                 "scale",
                                                                 "with_partials",
                                                                 "varies",
                                                                 "native_scalar",
                                                                 "import",
                                                                 "global",
                                                                 "allocate",
                                                                 "allocate_resizable",
                                                                 "define_global",
                                                                 "resize",
                                                                 "length",
                                                                 "load",
                                                                 "store",
                                                                 "accumulate",
                                                                 "fill",
                                                                 "for",
                                                                 "repeat",
                                                                 "if",
                                                                 "call",
                                                                 "add_target",
                                                                 "add_log",
                                                                 "check",
                                                                 "say",
                                                                 "export",
                                                                 "read_input",
                                                                 "has_input",
                                                                 "has_stack",
                                                                 "native_random",
                                                                 "native_block",
                                                                 "native_adjoint",
                                                                 "push",
                                                                 "pop",
                                                                 "push_buffer",
                                                                 "pop_buffer"});
  static_assert(names.size() == static_cast<std::size_t>(Op::PopBuffer) + 1);
  return names[static_cast<std::size_t>(op)];
}

}  // namespace jrjc::ir
