// Loads, stores and additions to memory within a vectorised loop. Elements that are not adjacent are reached
// one at a time, since the gather and scatter instructions of most CPUs are no faster.

#include <algorithm>

#include "compiler/codegen/emitter.h"

namespace jrjc::codegen {
namespace {

using ir::Op;

const llvm::Align element_alignment(sizeof(double));

}  // namespace

/// Computes the lane's integer afresh where that is quicker than taking it out of a vector.
llvm::Value* Emitter::lane_integer(Value value, unsigned lane, int depth) {
  if (const auto step = vector_->lanes.step(value))
    return *step == 0 || lane == 0 ? scalar(value) : b_.CreateAdd(scalar(value), integer(*step * lane));
  constexpr int deepest = 4;
  const ir::Instruction& instruction = function_[value];
  const auto operand = [&](std::size_t position) {
    return lane_integer(instruction.operands[position], lane, depth + 1);
  };
  const bool can_redo =
      depth < deepest &&
      std::ranges::all_of(instruction.operands, [&](Value each) { return is_at_hand(each); });
  if (can_redo && instruction.op >= Op::Add && instruction.op <= Op::Multiply)
    return emit_operation(instruction, {operand(0), operand(1)});
  if (can_redo && instruction.op == Op::Load && function_[instruction.operands[0]].op == Op::Global)
    return b_.CreateLoad(b_.getInt64Ty(), address(instruction.operands[0], operand(1)));
  return b_.CreateExtractElement(values_[value], lane);
}

/// Of the lanes that may be active. An idle one has element 0, which exists since some lane is active.
std::vector<llvm::Value*> Emitter::lane_addresses(Value buffer, Value index) {
  const unsigned known = vector_->known_lanes();
  llvm::Value* indices = nullptr;
  if (known == 0) {
    indices = wide(index);
    indices = where_active(indices, llvm::Constant::getNullValue(indices->getType()));
  }
  std::vector<llvm::Value*> addresses;
  for (unsigned lane = 0; lane < (known != 0 ? known : vector_->width); ++lane) {
    llvm::Value* position = known != 0 ? lane_integer(index, lane) : b_.CreateExtractElement(indices, lane);
    if (vector_->lanes.is_inside(buffer))
      position = b_.CreateAdd(b_.CreateMul(position, integer(vector_->width)), integer(lane));
    addresses.push_back(address(buffer, position));
  }
  return addresses;
}

llvm::Value* Emitter::emit_scattered_access(const ir::Instruction& access, llvm::Type* type) {
  const std::vector<llvm::Value*> addresses = lane_addresses(access.operands[0], access.operands[1]);
  llvm::Value* zeros = llvm::Constant::getNullValue(type);
  llvm::Value* values = access.op == Op::Load ? zeros : wide(access.operands[2]);
  const bool is_masked = vector_->known_lanes() == 0;
  // What idle lanes write goes nowhere, so that it holds up no later access.
  llvm::Value* dummy = is_masked && access.op != Op::Load ? stack_memory(type->getScalarType()) : nullptr;
  for (unsigned lane = 0; lane < addresses.size(); ++lane) {
    llvm::Value* place = addresses[lane];
    if (dummy != nullptr) place = b_.CreateSelect(b_.CreateExtractElement(vector_->mask, lane), place, dummy);
    if (access.op == Op::Load) {
      values = b_.CreateInsertElement(values, b_.CreateLoad(type->getScalarType(), place), lane);
    } else if (access.op == Op::Store) {
      b_.CreateStore(b_.CreateExtractElement(values, lane), place);
    } else {
      add_in_place(place, b_.CreateExtractElement(values, lane));
    }
  }
  return access.op == Op::Load ? values : nullptr;
}

llvm::Value* Emitter::emit_adjacent_access(const ir::Instruction& access, llvm::Type* type,
                                           bool is_reversed) {
  // Where the active lanes are known, a narrower vector needs no mask.
  const unsigned known = vector_->known_lanes();
  const unsigned width = known != 0 ? known : vector_->width;
  type = llvm::FixedVectorType::get(type->getScalarType(), width);
  const auto in_memory_order = [&](llvm::Value* vector) {
    return is_reversed ? b_.CreateVectorReverse(vector) : vector;
  };
  llvm::Value* index = scalar(access.operands[1]);
  llvm::Value* place =
      address(access.operands[0], is_reversed ? b_.CreateSub(index, integer(width - 1)) : index);
  llvm::Value* mask = known != 0 ? nullptr : in_memory_order(vector_->mask);

  llvm::Value* before = nullptr;
  if (access.op != Op::Store && mask == nullptr)
    before = b_.CreateAlignedLoad(type, place, element_alignment);
  if (access.op != Op::Store && mask != nullptr)
    before = b_.CreateMaskedLoad(type, place, element_alignment, mask, llvm::Constant::getNullValue(type));
  if (access.op == Op::Load) return slice(in_memory_order(before), 0, vector_->width);

  llvm::Value* after = in_memory_order(slice(wide(access.operands[2]), 0, width));
  if (before != nullptr) after = sum(before, after);
  if (mask == nullptr) return b_.CreateAlignedStore(after, place, element_alignment);
  return b_.CreateMaskedStore(after, place, element_alignment, mask);
}

llvm::Value* Emitter::emit_private_access(const ir::Instruction& access, llvm::Type* type) {
  llvm::Value* place = b_.CreateGEP(type, values_[access.operands[0]], scalar(access.operands[1]));
  const bool is_masked = vector_->allocation_masks.at(access.operands[0]) != vector_->mask;
  llvm::Value* before = access.op != Op::Store || is_masked ? b_.CreateLoad(type, place) : nullptr;
  if (access.op == Op::Load) return before;
  llvm::Value* after =
      access.op == Op::Store ? wide(access.operands[2]) : sum(before, wide(access.operands[2]));
  return b_.CreateStore(is_masked ? b_.CreateSelect(vector_->mask, after, before) : after, place);
}

llvm::Value* Emitter::emit_vector_access(const ir::Instruction& access) {
  const Value buffer = access.operands[0];
  const Value index = access.operands[1];
  llvm::Type* type =
      llvm::FixedVectorType::get(type_of(ir::element_kind(function_[buffer].kind)), vector_->width);
  const bool is_private = vector_->lanes.is_inside(buffer);
  const auto step = vector_->lanes.step(index);
  if (is_private) return step == 0 ? emit_private_access(access, type) : emit_scattered_access(access, type);
  if (step == 1 || step == -1) return emit_adjacent_access(access, type, step == -1);
  if (step != 0) return emit_scattered_access(access, type);

  // All lanes add to one element.
  if (const auto sums = vector_->sums.find({buffer, index}); sums != vector_->sums.end()) {
    add_to_lane_sums(sums->second, access.operands[2]);
  } else {
    add_in_place(address(buffer, scalar(index)),
                 add_lanes(where_active(wide(access.operands[2]), llvm::Constant::getNullValue(type))));
  }
  return nullptr;
}

}  // namespace jrjc::codegen
