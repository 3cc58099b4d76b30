// Checks, printing, and calls of the host, of natives and of other functions.

#include <llvm/IR/Module.h>

#include "compiler/codegen/emitter.h"

namespace jrjc::codegen {

using ir::Op;

llvm::Value* Emitter::call_host(const char* service, llvm::Type* result,
                                std::vector<llvm::Value*> arguments) {
  arguments.insert(arguments.begin(), context_);
  std::vector<llvm::Type*> types;
  types.reserve(arguments.size());
  for (const llvm::Value* argument : arguments) types.push_back(argument->getType());
  const std::string name = std::string(abi::host_prefix) + service;
  return b_.CreateCall(
      output_.getParent()->getOrInsertFunction(name, llvm::FunctionType::get(result, types, false)),
      arguments);
}

/// An array of the values, each of eight bytes.
llvm::Value* Emitter::to_stack(const std::vector<llvm::Value*>& values) {
  llvm::Value* memory = stack_memory(b_.getInt64Ty(), std::ssize(values));
  for (std::size_t position = 0; position < values.size(); ++position)
    b_.CreateStore(values[position], field(memory, position * sizeof(std::int64_t)));
  return memory;
}

void Emitter::emit_check(const ir::Instruction& check) {
  const Value condition = check.operands[0];
  const bool is_shared = is_uniform(condition) && (vector_ == nullptr || vector_->has_active_lane);
  llvm::Value* failing = vector_ == nullptr ? nullptr
                         : is_shared        ? vector_->mask
                                            : b_.CreateAnd(b_.CreateNot(wide(condition)), vector_->mask);
  fail_unless(is_shared ? scalar(condition) : b_.CreateNot(any_lane(failing)), [&] {
    set_message(check.payload);
    for (std::size_t position = 1; position < check.operands.size(); ++position) {
      const Value shown = check.operands[position];
      llvm::Value* value = is_uniform(shown) ? scalar(shown) : wide(shown);
      if (!is_uniform(shown)) {
        llvm::Value* bits = b_.CreateBitCast(failing, b_.getIntNTy(vector_->width));
        value = b_.CreateExtractElement(value,
                                        b_.CreateBinaryIntrinsic(llvm::Intrinsic::cttz, bits, b_.getFalse()));
      }
      b_.CreateStore(value,
                     field(context_, offsetof(abi::Context, values) + (position - 1) * sizeof(std::int64_t)));
    }
  });
}

void Emitter::emit_call(const ir::Instruction& call) {
  const std::size_t index = ir::entry(call);
  const ir::Function& callee = module_.functions[index];
  std::vector<llvm::Value*> arguments;
  for (const Value buffer : call.operands) {
    arguments.push_back(callee.is_resizable(callee.parameters[arguments.size()]) ? values_[buffer]
                                                                                 : elements_of(buffer));
  }
  // Calls of one function share a frame, so that there is one for each depth of a recursion.
  const auto [frame, is_new] = callee_frames_.try_emplace(index, slot_count_);
  slot_count_ += is_new ? 1 : 0;
  llvm::Value* own_frame = field(slots_, static_cast<std::size_t>(frame->second) * sizeof(abi::Buffer));
  poll_interrupt();
  fail_unless(b_.CreateCall(callees_(index), {context_, own_frame, to_stack(arguments)}));
}

void Emitter::emit_native_block(const ir::Instruction& call) {
  const ir::Native& native = module_.natives[ir::entry(call)];
  llvm::Value* null = llvm::ConstantPointerNull::get(b_.getPtrTy());
  std::vector<llvm::Value*> operands;
  for (std::size_t first = 0; first < call.operands.size(); first += ir::native_stride) {
    llvm::Value* values = elements_of(call.operands[first]);
    const Value adjoints = call.operands[first + 1];
    // The forward sweep only tests the adjoints against null.
    llvm::Value* shadow = !function_.is_constant(adjoints)      ? elements_of(adjoints)
                          : function_.as_integer(adjoints) == 0 ? null
                                                                : context_;
    operands.insert(operands.end(),
                    {values, shadow, scalar(call.operands[first + 2]), scalar(call.operands[first + 3])});
  }
  const auto callee = [&](std::optional<std::size_t> index) { return index ? callees_(*index) : null; };
  llvm::Value* description =
      to_stack({output_.getParent()->getOrInsertGlobal(abi::block_prefix + native.name, b_.getInt8Ty()),
                to_stack(operands), integer(call.op == Op::NativeAdjoint ? 1 : 0),
                integer(static_cast<std::int64_t>(native.message)), callee(native.callback),
                callee(native.pullback), callee(native.coupled), native.callback ? new_slots(3) : null});
  fail_unless(call_host("call_native", b_.getInt1Ty(), {description}));
}

llvm::Value* Emitter::emit_effect(const ir::Instruction& instruction) {
  const auto scalars = [&](std::ptrdiff_t first) {
    std::vector<llvm::Value*> values;
    for (auto operand = instruction.operands.begin() + first; operand != instruction.operands.end();
         ++operand)
      values.push_back(scalar(*operand));
    return values;
  };
  switch (instruction.op) {
    case Op::AddTarget:
      if (vector_ != nullptr) {
        add_to_lane_sums(vector_->sums.at({ir::none, ir::none}), instruction.operands[0]);
      } else {
        add_in_place(target_, scalar(instruction.operands[0]));
      }
      return nullptr;
    case Op::AddLog: emit_add_log(instruction); return nullptr;
    case Op::Check: emit_check(instruction); return nullptr;
    case Op::Call: emit_call(instruction); return nullptr;
    case Op::NativeBlock:
    case Op::NativeAdjoint: emit_native_block(instruction); return nullptr;
    case Op::Say: {
      set_message(instruction.payload);
      std::size_t offset = offsetof(abi::Context, values);
      for (llvm::Value* value : scalars(0))
        b_.CreateStore(value, field(context_, std::exchange(offset, offset + sizeof(std::int64_t))));
      fail_unless(call_host("say", b_.getInt1Ty(), {}));
      return nullptr;
    }
    case Op::Export:
      return b_.CreateStore(scalar(instruction.operands[0]),
                            field(global_slot(ir::entry(instruction)), offsetof(abi::Buffer, length)));
    case Op::ReadInput:
      fail_unless(call_host("read_input", b_.getInt1Ty(),
                            {integer(instruction.payload), elements_of(instruction.operands[0]),
                             to_stack(scalars(1)), integer(std::ssize(instruction.operands) - 1)}));
      return nullptr;
    case Op::HasInput: return call_host("has_input", b_.getInt1Ty(), {integer(instruction.payload)});
    case Op::HasStack:
      return b_.CreateICmpUGT(
          b_.CreatePtrToInt(stack_memory(b_.getInt8Ty()), b_.getInt64Ty()),
          b_.CreateLoad(b_.getInt64Ty(), field(context_, offsetof(abi::Context, stack_limit))));
    case Op::NativeRandom: {
      const std::string name = abi::random_prefix + module_.natives[ir::entry(instruction)].name;
      return b_.CreateCall(
          output_.getParent()->getOrInsertFunction(name, b_.getDoubleTy(), b_.getPtrTy(), b_.getPtrTy()),
          {call_host("random", b_.getPtrTy(), {}), to_stack(scalars(0))});
    }
    default: return emit_tape(instruction);
  }
}

}  // namespace jrjc::codegen
