#include "compiler/autodiff/forward_sweep.h"

#include <utility>

#include "compiler/autodiff/activity.h"
#include "compiler/ir/effects.h"

namespace jrjc::autodiff {
namespace {

using ir::Kind;
using ir::Op;
using ir::Value;

/// In the graph of what flows where, the one node of all that is on the tape.
constexpr Value tape = ir::none;

bool is_real(Kind kind) { return kind == Kind::Real || kind == Kind::RealBuffer; }

bool carries_tangent(const ir::Module& module, const ir::Instruction& instruction, std::size_t position) {
  switch (instruction.op) {
    case Op::NativeScalar:
    case Op::NativeAdjoint:
    case Op::Push:
    case Op::PushBuffer: return true;
    default: return carries_derivative(module, instruction, position);
  }
}

}  // namespace

ForwardSweep::ForwardSweep(ir::Module& module, ir::Function& function)
    : module_(module), function_(function), tangents_(function.size(), ir::none) {
  find_activity();
}

void ForwardSweep::find_activity() {
  FlowGraph flow(function_.size());
  std::vector<Value> bulk_writes;
  ir::walk(function_, function_.body, [&](Value value) {
    const ir::Instruction& instruction = function_[value];
    const Op op = instruction.op;
    has_rules_ = has_rules_ && op != Op::Call;
    if (op == Op::Push || op == Op::PushBuffer) flow.connect(value, tape);
    if (op == Op::PopBuffer || (op == Op::Pop && instruction.kind == Kind::Real)) flow.connect(tape, value);
    if (op == Op::NativeBlock || op == Op::NativeAdjoint || op == Op::PopBuffer) bulk_writes.push_back(value);
    for (std::size_t position = 0; position < instruction.operands.size(); ++position) {
      const Value operand = instruction.operands[position];
      if (!is_real(function_[operand].kind)) continue;
      if (carries_tangent(module_, instruction, position)) flow.connect(operand, value);
      if ((ir::use_of(module_, function_, instruction, position) & ir::Changes) != 0)
        flow.connect(value, operand);
    }
  });
  active_ = flow.between({function_.parameters[1]}, {function_.parameters[0]});
  // These write tangents wherever they write values.
  for (const Value call : bulk_writes) {
    if (!active_[function_[call].op == Op::PopBuffer ? tape : call]) continue;
    ir::for_each_use(module_, function_, function_[call], [&](Value buffer, unsigned use) {
      if ((use & ir::Changes) != 0 && function_[buffer].kind == Kind::RealBuffer) active_[buffer] = true;
    });
  }
}

bool ForwardSweep::run() {
  if (!has_rules_) return false;
  const Value gradient = function_.parameters[0];
  const Value point = function_.parameters[1];
  for (const Value parameter : {gradient, point}) {
    tangents_[parameter] = function_.add(
        {.op = Op::Parameter, .kind = Kind::RealBuffer, .operands = function_[parameter].operands});
  }
  function_.parameters = {tangents_[gradient], gradient, point, tangents_[point]};
  function_.outputs = 2;
  sweep(function_.body);
  return has_rules_;
}

std::vector<std::size_t> ForwardSweep::inputs_of(Value value) const {
  const ir::Instruction& instruction = function_[value];
  std::vector<std::size_t> positions;
  for (std::size_t position = 0; position < instruction.operands.size(); ++position) {
    if (has_tangent(instruction.operands[position]) && carries_tangent(module_, instruction, position))
      positions.push_back(position);
  }
  return positions;
}

void ForwardSweep::sweep(ir::Block& block) {
  const ir::Block original = std::exchange(block, {});
  ir::Builder b(module_, function_, block);
  for (const Value value : original) {
    ir::Instruction& instruction = function_[value];
    for (ir::Block& inner : instruction.blocks) sweep(inner);
    // A tangent is pushed after its value, and so is popped before it.
    if (active_[tape] && instruction.op == Op::Pop && instruction.kind == Kind::Real)
      tangents_[value] = b.emit(Op::Pop, Kind::Real, {});
    if (active_[tape] && instruction.op == Op::PopBuffer)
      b.emit(Op::PopBuffer, Kind::Void, {tangent(instruction.operands[0]), instruction.operands[1]});
    b.append(value);
    follow(b, value);
  }
}

void ForwardSweep::follow(ir::Builder& b, Value value) {
  const ir::Instruction& instruction = function_[value];
  const std::vector<Value>& operands = instruction.operands;
  const bool has_twin = !operands.empty() && has_tangent(operands[0]);
  switch (instruction.op) {
    case Op::Allocate:
    case Op::AllocateResizable:
      if (active_[value])
        tangents_[value] = b.emit(instruction.op, instruction.kind, operands, instruction.payload);
      return;
    case Op::Resize:
      if (has_twin) b.emit(Op::Resize, Kind::Void, {tangent(operands[0]), operands[1]}, instruction.payload);
      return;
    case Op::Load:
      if (has_twin && active_[value]) tangents_[value] = b.load(tangent(operands[0]), operands[1]);
      return;
    case Op::Store:
      if (has_twin) b.store(tangent(operands[0]), operands[1], tangent(operands[2]));
      return;
    case Op::Accumulate:
      if (has_twin && has_tangent(operands[2]))
        accumulate(b, tangent(operands[0]), operands[1], tangent(operands[2]));
      return;
    case Op::Fill:
      if (has_twin) b.fill(tangent(operands[0]), b.real(0));
      return;
    case Op::Push:
      if (active_[tape] && b.kind_of(operands[0]) == Kind::Real)
        b.emit(Op::Push, Kind::Void, {tangent(operands[0])});
      return;
    case Op::PushBuffer:
      if (active_[tape])
        b.emit(Op::PushBuffer, Kind::Void,
               {has_twin ? tangent(operands[0]) : b.zeros(operands[1]), operands[1]});
      return;
    case Op::NativeBlock:
    case Op::NativeAdjoint: return follow_native(b, value);
    default:
      if (active_[value] && ir::is_pure(instruction.op)) tangents_[value] = derive(b, value);
  }
}

void ForwardSweep::follow_native(ir::Builder& b, Value call) {
  const ir::Instruction& instruction = function_[call];
  std::vector<Matrix> matrices;
  for (std::size_t first = 0; first < instruction.operands.size(); first += ir::native_stride) {
    const Value values = instruction.operands[first];
    const Value adjoints = instruction.operands[first + 1];
    matrices.push_back({values, tangents_[values], function_.is_constant(adjoints) ? ir::none : adjoints,
                        tangents_[adjoints], instruction.operands[first + 2],
                        instruction.operands[first + 3]});
  }
  if (instruction.op == Op::NativeBlock) {
    for (const Matrix& output : std::span(matrices).first(module_.natives[ir::entry(instruction)].outputs)) {
      if (output.tangents != ir::none) b.fill(output.tangents, b.real(0));
    }
  }
  if (active_[call] && !derive_native(b, call, matrices)) has_rules_ = false;
}

}  // namespace jrjc::autodiff
