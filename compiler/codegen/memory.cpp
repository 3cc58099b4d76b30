// Small buffers of fixed size stand on the stack. Every other allocation in a function has a `Buffer` of its
// own in the function's frame, which grows to the largest size asked of it.

#include "compiler/codegen/emitter.h"
#include "compiler/codegen/settings.h"

namespace jrjc::codegen {

using ir::Op;

llvm::Value* Emitter::new_slots(std::int64_t count) {
  const auto first = static_cast<std::size_t>(std::exchange(slot_count_, slot_count_ + count));
  return field(slots_, first * sizeof(abi::Buffer));
}

llvm::Value* Emitter::global_slot(std::size_t global) {
  return field(globals_, global * sizeof(abi::Buffer));
}

llvm::Value* Emitter::reserve(llvm::Value* slot, llvm::Value* count, std::size_t message, llvm::Value* kept) {
  llvm::Value* capacity = b_.CreateLoad(b_.getInt64Ty(), field(slot, offsetof(abi::Buffer, capacity)));
  when(
      b_.CreateICmpUGT(count, capacity),
      [&] {
        set_message(static_cast<std::int64_t>(message));
        fail_unless(call_host("grow", b_.getInt1Ty(), {slot, count, kept != nullptr ? kept : integer(0)}));
      },
      true);
  return b_.CreateLoad(b_.getPtrTy(), slot);
}

llvm::Value* Emitter::allocate(llvm::Type* element, llvm::Value* count, std::size_t message) {
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(element);
  const std::int64_t lanes = vector != nullptr ? vector->getNumElements() : 1;
  if (const auto* known = llvm::dyn_cast<llvm::ConstantInt>(count);
      known != nullptr && std::cmp_less_equal(known->getZExtValue(), stack_settings.largest_buffer)) {
    const std::int64_t elements = known->getSExtValue() * lanes;
    if (known->isOne() || elements <= std::min(stack_settings.largest_buffer, stack_elements_)) {
      stack_elements_ -= elements;
      return stack_memory(element, known->getSExtValue());
    }
  }
  return reserve(new_slots(1), b_.CreateMul(count, integer(lanes)), message);
}

llvm::Value* Emitter::elements_of(Value buffer) {
  return function_.is_resizable(buffer) ? b_.CreateLoad(b_.getPtrTy(), values_[buffer]) : values_[buffer];
}

llvm::Value* Emitter::address(Value buffer, llvm::Value* index) {
  return b_.CreateGEP(type_of(ir::element_kind(function_[buffer].kind)), elements_of(buffer), index);
}

void Emitter::fill(llvm::Value* memory, llvm::Value* count, llvm::Constant* value) {
  llvm::Type* type = value->getType();
  const auto* known = llvm::dyn_cast<llvm::ConstantInt>(count);
  const auto store = [&](llvm::Value* index) { b_.CreateStore(value, b_.CreateGEP(type, memory, index)); };
  constexpr std::int64_t most_unrolled = 16;
  if (known != nullptr && known->getSExtValue() <= most_unrolled) {
    for (std::int64_t index = 0; index < known->getSExtValue(); ++index) store(integer(index));
  } else if (value->isNullValue()) {
    const auto bytes = static_cast<std::int64_t>(type->getPrimitiveSizeInBits().getFixedValue() / 8);
    b_.CreateMemSet(memory, b_.getInt8(0), b_.CreateMul(count, integer(bytes)), llvm::Align(sizeof(double)));
  } else if (type->isVectorTy() || plan_.register_width == 1 || known == nullptr) {
    count_up(count, 1, store);
  } else {
    // The last vector may overlap the one before it.
    const unsigned width = 2 * plan_.register_width;
    llvm::Value* last = integer(known->getSExtValue() - width);
    llvm::Value* values = b_.CreateVectorSplat(width, value);
    count_up(count, width, [&](llvm::Value* index) {
      llvm::Value* first = b_.CreateBinaryIntrinsic(llvm::Intrinsic::smin, index, last);
      b_.CreateAlignedStore(values, b_.CreateGEP(type, memory, first), llvm::Align(sizeof(double)));
    });
  }
}

llvm::Value* Emitter::sum(llvm::Value* a, llvm::Value* b) {
  if (!a->getType()->isFPOrFPVectorTy()) return b_.CreateAdd(a, b);
  // The sign of a sum that is zero is not kept, so adding to a new sum costs nothing.
  const llvm::IRBuilder<>::FastMathFlagGuard guard(b_);
  b_.getFastMathFlags().setNoSignedZeros();
  return b_.CreateFAdd(a, b);
}

void Emitter::add_in_place(llvm::Value* address, llvm::Value* term) {
  b_.CreateStore(sum(b_.CreateLoad(term->getType(), address), term), address);
}

llvm::Value* Emitter::emit_memory(Value value) {
  const ir::Instruction& instruction = function_[value];
  const std::vector<Value>& operands = instruction.operands;
  const auto length = [&](llvm::Value* slot) { return field(slot, offsetof(abi::Buffer, length)); };
  if (vector_ != nullptr && instruction.op >= Op::Load && instruction.op <= Op::Accumulate &&
      (instruction.op != Op::Load || is_wide(value))) {
    return emit_vector_access(instruction);
  }
  switch (instruction.op) {
    case Op::Allocate: {
      llvm::Type* element = type_of(ir::element_kind(instruction.kind));
      if (vector_ != nullptr) {
        vector_->allocation_masks[value] = vector_->mask;
        element = llvm::FixedVectorType::get(element, vector_->width);
      }
      return allocate(element, scalar(operands[0]), ir::entry(instruction));
    }
    case Op::AllocateResizable: {
      llvm::Value* slot = new_slots(1);
      b_.CreateStore(integer(0), length(slot));
      return slot;
    }
    case Op::DefineGlobal: {
      const ir::Global& global = module_.globals[ir::entry(instruction)];
      llvm::Value* slot = global_slot(ir::entry(instruction));
      llvm::Value* memory = reserve(slot, scalar(operands[0]), global.message);
      b_.CreateStore(scalar(operands[0]), length(slot));
      // Passes read all of it, and must find the same each time.
      if (global.stage == ir::Stage::Data) fill(memory, scalar(operands[0]), b_.getInt64(0));
      return memory;
    }
    case Op::Resize:
      reserve(values_[operands[0]], scalar(operands[1]), ir::entry(instruction));
      return b_.CreateStore(scalar(operands[1]), length(values_[operands[0]]));
    case Op::Length: return b_.CreateLoad(b_.getInt64Ty(), length(values_[operands[0]]));
    case Op::Load: return b_.CreateLoad(type_of(instruction.kind), address(operands[0], scalar(operands[1])));
    case Op::Store: return b_.CreateStore(scalar(operands[2]), address(operands[0], scalar(operands[1])));
    case Op::Accumulate:
      add_in_place(address(operands[0], scalar(operands[1])), scalar(operands[2]));
      return nullptr;
    default: break;
  }
  llvm::Value* count = scalar(function_.size_of(operands[0]));
  auto* filler = llvm::cast<llvm::Constant>(vector_ != nullptr ? wide(operands[1]) : scalar(operands[1]));
  if (vector_ == nullptr || vector_->allocation_masks.at(operands[0]) == vector_->mask) {
    fill(values_[operands[0]], count, filler);
    return nullptr;
  }
  count_up(count, 1, [&](llvm::Value* index) {
    llvm::Value* place = b_.CreateGEP(filler->getType(), values_[operands[0]], index);
    b_.CreateStore(b_.CreateSelect(vector_->mask, filler, b_.CreateLoad(filler->getType(), place)), place);
  });
  return nullptr;
}

llvm::Value* Emitter::emit_tape(const ir::Instruction& instruction) {
  const bool is_push = instruction.op == Op::Push || instruction.op == Op::PushBuffer;
  const bool is_scalar = instruction.op == Op::Push || instruction.op == Op::Pop;
  llvm::Value* tape = field(context_, offsetof(abi::Context, tape));
  llvm::Value* top_field = field(tape, offsetof(abi::Buffer, length));
  llvm::Value* count = is_scalar ? integer(1) : scalar(instruction.operands[1]);
  llvm::Value* top = b_.CreateLoad(b_.getInt64Ty(), top_field);
  llvm::Value* new_top = is_push ? b_.CreateAdd(top, count) : b_.CreateSub(top, count);
  llvm::Value* memory = is_push ? reserve(tape, new_top, 0, top) : b_.CreateLoad(b_.getPtrTy(), tape);
  b_.CreateStore(new_top, top_field);
  llvm::Value* place = b_.CreateGEP(b_.getInt64Ty(), memory, is_push ? top : new_top);
  if (instruction.op == Op::Pop) return b_.CreateLoad(type_of(instruction.kind), place);
  if (instruction.op == Op::Push) return b_.CreateStore(scalar(instruction.operands[0]), place);
  llvm::Value* buffer = elements_of(instruction.operands[0]);
  const llvm::Align alignment(sizeof(double));
  return b_.CreateMemCpy(is_push ? place : buffer, alignment, is_push ? buffer : place, alignment,
                         b_.CreateMul(count, integer(sizeof(double))));
}

}  // namespace jrjc::codegen
