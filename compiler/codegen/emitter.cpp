#include "compiler/codegen/emitter.h"

#include <llvm/IR/MDBuilder.h>

#include <algorithm>

#include "compiler/ir/effects.h"

namespace jrjc::codegen {

using ir::Op;

Emitter::Emitter(const ir::Module& module, const ir::Function& function, llvm::Function& output,
                 const VectorPlan& plan, Callees callees, std::int64_t stack_elements)
    : module_(module),
      function_(function),
      output_(output),
      plan_(plan),
      callees_(std::move(callees)),
      stack_elements_(stack_elements),
      b_(output.getContext()),
      values_(function.size()),
      sizes_(function.size()),
      current_(&output) {}

void Emitter::run(bool contracts) {
  llvm::FastMathFlags flags;
  flags.setAllowContract(contracts);
  b_.setFastMathFlags(flags);
  llvm::BasicBlock* entry = new_block("entry");
  llvm::BasicBlock* start = new_block("start");
  failure_ = new_block("failure");
  b_.SetInsertPoint(failure_);
  b_.CreateRet(b_.getFalse());

  context_ = output_.getArg(0);
  b_.SetInsertPoint(start);
  slots_ = b_.CreatePHI(b_.getPtrTy(), 1);
  globals_ = b_.CreateLoad(b_.getPtrTy(), field(context_, offsetof(abi::Context, globals)));
  for (std::size_t position = 0; position < function_.parameters.size(); ++position) {
    values_[function_.parameters[position]] =
        b_.CreateLoad(b_.getPtrTy(), field(output_.getArg(2), position * sizeof(void*)));
  }
  target_ = stack_memory(b_.getDoubleTy());
  b_.CreateStore(llvm::ConstantFP::get(b_.getDoubleTy(), 0), target_);
  measure(function_.body, 1);
  emit(function_.body);
  add_in_place(field(context_, offsetof(abi::Context, target)), b_.CreateLoad(b_.getDoubleTy(), target_));
  b_.CreateRet(b_.getTrue());

  b_.SetInsertPoint(entry);
  llvm::Value* frame = output_.getArg(1);
  if (slot_count_ > 0) {
    when(
        b_.CreateIsNull(b_.CreateLoad(b_.getPtrTy(), frame)),
        [&] { fail_unless(call_host("make_frame", b_.getInt1Ty(), {frame, integer(slot_count_)})); }, true);
  }
  slots_->addIncoming(b_.CreateLoad(b_.getPtrTy(), frame), b_.GetInsertBlock());
  b_.CreateBr(start);
  join_parts();
}

void Emitter::emit(const ir::Block& block) {
  const std::size_t outer_angles = open_angles_.size();
  if (!emit_in_parts(block)) emit_each(block);
  for (; open_angles_.size() > outer_angles; open_angles_.pop_back()) angles_.erase(open_angles_.back());
}

void Emitter::emit_each(std::span<const Value> instructions) {
  for (const Value value : instructions) {
    llvm::Value* result = emit(value);
    if (result != nullptr) values_[value] = result;
  }
}

llvm::Value* Emitter::emit(Value value) {
  const ir::Instruction& instruction = function_[value];
  if (ir::is_pure(instruction.op)) return emit_pure(value);
  if (instruction.op < Op::For) return emit_memory(value);
  if (instruction.op > Op::If) return emit_effect(instruction);
  if (instruction.op == Op::For) emit_for(value);
  if (instruction.op == Op::Repeat) emit_repeat(instruction);
  if (instruction.op == Op::If) emit_if(instruction);
  return nullptr;
}

llvm::Type* Emitter::type_of(ir::Kind kind) {
  switch (kind) {
    case ir::Kind::Bool: return b_.getInt1Ty();
    case ir::Kind::Int: return b_.getInt64Ty();
    case ir::Kind::Real: return b_.getDoubleTy();
    default: return b_.getPtrTy();
  }
}

llvm::Value* Emitter::scalar(Value value) {
  const ir::Instruction& instruction = function_[value];
  if (instruction.op != Op::Constant) return values_[value];
  if (const auto real = function_.as_real(value)) return llvm::ConstantFP::get(b_.getDoubleTy(), *real);
  return llvm::ConstantInt::get(type_of(instruction.kind), static_cast<std::uint64_t>(instruction.payload));
}

llvm::Value* Emitter::wide(Value value) {
  const auto step = vector_->lanes.step(value);
  if (!step) return values_[value];
  llvm::Value* first = b_.CreateVectorSplat(vector_->width, scalar(value));
  return *step == 0 ? first : b_.CreateAdd(first, lane_numbers(*step));
}

llvm::Value* Emitter::stack_memory(llvm::Type* type, std::int64_t count) {
  llvm::BasicBlock& entry = current_->getEntryBlock();
  llvm::IRBuilder<> start(&entry, entry.begin());
  return start.CreateAlloca(
      count == 1 ? type
                 : llvm::ArrayType::get(type, static_cast<std::uint64_t>(std::max<std::int64_t>(count, 1))));
}

llvm::BasicBlock* Emitter::new_block(const char* name) {
  return llvm::BasicBlock::Create(b_.getContext(), name, current_);
}

llvm::MDNode* Emitter::rarely() { return llvm::MDBuilder(b_.getContext()).createUnlikelyBranchWeights(); }

void Emitter::when(llvm::Value* condition, const std::function<void()>& body, bool is_rare) {
  llvm::BasicBlock* taken = new_block("then");
  llvm::BasicBlock* after = new_block("after");
  b_.CreateCondBr(condition, taken, after, is_rare ? rarely() : nullptr);
  b_.SetInsertPoint(taken);
  body();
  b_.CreateBr(after);
  b_.SetInsertPoint(after);
}

void Emitter::count_up(llvm::Value* count, std::int64_t step, const std::function<void(llvm::Value*)>& body) {
  const auto* known = llvm::dyn_cast<llvm::ConstantInt>(count);
  if (known != nullptr && known->getSExtValue() <= step) {
    if (known->getSExtValue() > 0) body(integer(0));
    return;
  }
  llvm::BasicBlock* before = b_.GetInsertBlock();
  llvm::BasicBlock* loop = new_block("loop");
  llvm::BasicBlock* after = new_block("done");
  if (known != nullptr) {
    b_.CreateBr(loop);
  } else {
    b_.CreateCondBr(b_.CreateICmpSGT(count, integer(0)), loop, after);
  }
  b_.SetInsertPoint(loop);
  llvm::PHINode* index = b_.CreatePHI(b_.getInt64Ty(), 2);
  index->addIncoming(integer(0), before);
  body(index);
  llvm::Value* next = b_.CreateNUWAdd(index, integer(step));
  index->addIncoming(next, b_.GetInsertBlock());
  b_.CreateCondBr(b_.CreateICmpULT(next, count), loop, after);
  b_.SetInsertPoint(after);
}

void Emitter::fail_unless(llvm::Value* succeeded, const std::function<void()>& explain) {
  llvm::BasicBlock* after = new_block("passed");
  llvm::BasicBlock* failed = explain ? new_block("failed") : failure_;
  b_.CreateCondBr(succeeded, after, failed, llvm::MDBuilder(b_.getContext()).createLikelyBranchWeights());
  if (explain) {
    b_.SetInsertPoint(failed);
    explain();
    b_.CreateBr(failure_);
  }
  b_.SetInsertPoint(after);
}

void Emitter::set_message(std::int64_t message) {
  b_.CreateStore(integer(message), field(context_, offsetof(abi::Context, message)));
}

void Emitter::poll_interrupt() {
  llvm::Value* flag = b_.CreateLoad(b_.getPtrTy(), field(context_, offsetof(abi::Context, interrupt)));
  llvm::LoadInst* is_set = b_.CreateLoad(b_.getInt8Ty(), flag);
  is_set->setAtomic(llvm::AtomicOrdering::Monotonic);
  fail_unless(b_.CreateIsNull(is_set), [&] { set_message(abi::interrupted); });
}

void Emitter::emit_for(Value loop) {
  const ir::Instruction& instruction = function_[loop];
  if (const auto planned = plan_.loops.find(loop); planned != plan_.loops.end())
    return emit_vector_loop(loop, planned->second);
  if (!is_uniform(instruction.operands[0])) return emit_ragged_for(loop);
  if (vector_ != nullptr && emit_transposition(loop)) return;
  // One loop over 32-bit integers ends within seconds. A nest of long ones may not.
  constexpr double longest_unpolled = 1e8;
  double iterations = 0;
  ir::walk(function_, instruction.blocks[0], [&](Value inner) {
    if (function_[inner].op == Op::For)
      iterations = std::max(iterations, static_cast<double>(function_[inner].range.high));
  });
  const bool polls =
      vector_ == nullptr && iterations * static_cast<double>(instruction.range.high) > longest_unpolled;
  llvm::Value* count = scalar(instruction.operands[0]);
  count_up(count, 1, [&](llvm::Value* index) {
    if (polls) poll_interrupt();
    values_[loop] = instruction.payload != 0 ? b_.CreateSub(b_.CreateSub(count, integer(1)), index) : index;
    ++loop_depth_;
    emit(instruction.blocks[0]);
    --loop_depth_;
  });
}

void Emitter::emit_repeat(const ir::Instruction& loop) {
  llvm::BasicBlock* body = new_block("repeat");
  llvm::BasicBlock* after = new_block("done");
  b_.CreateBr(body);
  b_.SetInsertPoint(body);
  poll_interrupt();
  emit(loop.blocks[0]);
  b_.CreateCondBr(b_.CreateIsNotNull(b_.CreateLoad(b_.getInt64Ty(), elements_of(loop.operands[0]))), body,
                  after);
  b_.SetInsertPoint(after);
}

void Emitter::emit_if(const ir::Instruction& branch) {
  if (!is_uniform(branch.operands[0])) return emit_masked_if(branch);
  llvm::BasicBlock* after = new_block("after");
  const std::array sides = {new_block("then"), new_block("else")};
  b_.CreateCondBr(scalar(branch.operands[0]), sides[0], sides[1]);
  for (std::size_t side = 0; side < sides.size(); ++side) {
    b_.SetInsertPoint(sides.at(side));
    emit(branch.blocks[side]);
    b_.CreateBr(after);
  }
  b_.SetInsertPoint(after);
}

}  // namespace jrjc::codegen
