#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/Module.h>

#include "compiler/codegen/emitter.h"
#include "jrjc/error.h"

namespace jrjc::codegen {
namespace {

using ir::Op;

constexpr unsigned avx512_lanes = 8;

/// Division by zero and the one overflowing quotient would trap. The lowering has checked for the first, but
/// the division may have been moved ahead of its check.
llvm::Value* divide_integers(llvm::IRBuilder<>& b, Op op, llvm::Value* x, llvm::Value* y) {
  llvm::Value* one = llvm::ConstantInt::get(y->getType(), 1);
  llvm::Value* is_special = b.CreateICmpULE(b.CreateAdd(y, one), one);
  llvm::Value* divisor = b.CreateSelect(is_special, one, y);
  if (op == Op::Remainder) return b.CreateSRem(x, divisor);
  return b.CreateSelect(b.CreateICmpEQ(y, llvm::Constant::getAllOnesValue(y->getType())), b.CreateNeg(x),
                        b.CreateSDiv(x, divisor));
}

/// Few CPUs convert vectors of 64-bit integers. A small integer can be added to the bits of a double in which
/// the last place is 1.
llvm::Value* to_real(llvm::IRBuilder<>& b, llvm::Value* x, ir::Range range) {
  constexpr std::int64_t largest = std::int64_t{1} << 50;
  llvm::Type* reals = x->getType()->getWithNewType(b.getDoubleTy());
  if (!reals->isVectorTy() || range.low < -largest || range.high > largest) return b.CreateSIToFP(x, reals);
  llvm::Value* offset = llvm::ConstantFP::get(reals, 0x1.8p52);
  return b.CreateFSub(b.CreateBitCast(b.CreateAdd(x, b.CreateBitCast(offset, x->getType())), reals), offset);
}

}  // namespace

llvm::Value* Emitter::emit_pure(Value value) {
  const ir::Instruction& instruction = function_[value];
  if (instruction.op == Op::Import)
    return b_.CreateLoad(type_of(instruction.kind),
                         field(global_slot(ir::entry(instruction)), offsetof(abi::Buffer, length)));
  if (instruction.op == Op::Global) return b_.CreateLoad(b_.getPtrTy(), global_slot(ir::entry(instruction)));
  if (ir::is_transcendental(instruction.op)) return emit_transcendental(value);
  if (instruction.op == Op::NativeScalar) return emit_native_scalar(instruction, is_wide(value));
  std::vector<llvm::Value*> operands;
  for (const Value operand : instruction.operands)
    operands.push_back(is_wide(value) ? wide(operand) : scalar(operand));
  return emit_operation(instruction, operands);
}

llvm::Value* Emitter::emit_operation(const ir::Instruction& instruction,
                                     const std::vector<llvm::Value*>& operands) {
  llvm::Value* x = operands.front();
  llvm::Value* y = operands.back();
  llvm::Type* type = x->getType();
  const bool is_real = type->isFPOrFPVectorTy();
  const llvm::IRBuilder<>::FastMathFlagGuard guard(b_);
  if (ir::has_rounding(instruction) && !ir::is_relaxed(instruction)) b_.clearFastMathFlags();
  const auto intrinsic = [&](llvm::Intrinsic::ID id) { return b_.CreateIntrinsic(id, {type}, operands); };
  switch (instruction.op) {
    case Op::Add: return is_real ? b_.CreateFAdd(x, y) : b_.CreateAdd(x, y);
    case Op::Subtract: return is_real ? b_.CreateFSub(x, y) : b_.CreateSub(x, y);
    case Op::Multiply: return is_real ? b_.CreateFMul(x, y) : b_.CreateMul(x, y);
    case Op::Negate: return is_real ? b_.CreateFNeg(x) : b_.CreateNeg(x);
    case Op::Divide: {
      const bool is_reciprocal =
          ir::is_relaxed(instruction) && function_.as_real(instruction.operands[0]) == 1;
      return is_reciprocal && type->isVectorTy() && plan_.register_width == avx512_lanes
                 ? refine_reciprocal(y)
                 : b_.CreateFDiv(x, y);
    }
    case Op::Quotient:
    case Op::Remainder: return divide_integers(b_, instruction.op, x, y);
    case Op::Min: return intrinsic(llvm::Intrinsic::smin);
    case Op::Max: return intrinsic(llvm::Intrinsic::smax);
    case Op::Less: return is_real ? b_.CreateFCmpOLT(x, y) : b_.CreateICmpSLT(x, y);
    case Op::LessEqual: return is_real ? b_.CreateFCmpOLE(x, y) : b_.CreateICmpSLE(x, y);
    case Op::Equal: return is_real ? b_.CreateFCmpOEQ(x, y) : b_.CreateICmpEQ(x, y);
    case Op::InRange: return b_.CreateICmpULT(x, y);
    case Op::And: return b_.CreateAnd(x, y);
    case Op::Or: return b_.CreateOr(x, y);
    case Op::Not: return b_.CreateNot(x);
    case Op::Select: return b_.CreateSelect(x, operands[1], y);
    case Op::ToReal: return to_real(b_, x, function_[instruction.operands[0]].range);
    case Op::ToInt:
      return b_.CreateIntrinsic(llvm::Intrinsic::fptosi_sat, {type->getWithNewType(b_.getInt64Ty()), type},
                                {x});
    case Op::Abs: return intrinsic(llvm::Intrinsic::fabs);
    case Op::Floor: return intrinsic(llvm::Intrinsic::floor);
    case Op::Ceil: return intrinsic(llvm::Intrinsic::ceil);
    case Op::Trunc: return intrinsic(llvm::Intrinsic::trunc);
    case Op::Round: return intrinsic(llvm::Intrinsic::round);
    case Op::Sqrt: return intrinsic(llvm::Intrinsic::sqrt);
    case Op::Scale: return emit_scale(x, y);
    case Op::WithPartials: return x;
    default: throw InternalError("no code for " + std::string(ir::name_of(instruction.op)));
  }
}

/// AVX-512 divides no more elements in a cycle than narrower vectors do. Its estimate has 14 bits, and with
/// e = 1 - x r, the product r (1 + e + e^2 + e^3) has 56.
llvm::Value* Emitter::refine_reciprocal(llvm::Value* x) {
  std::vector<llvm::Value*> estimates;
  for (unsigned first = 0; first < width_of(x); first += avx512_lanes) {
    llvm::Value* part = slice(x, first, avx512_lanes);
    estimates.push_back(
        b_.CreateIntrinsic(llvm::Intrinsic::x86_avx512_rcp14_pd_512, {}, {part, part, b_.getInt8(0xff)}));
  }
  llvm::Value* r = estimates.size() == 1 ? estimates.front() : llvm::concatenateVectors(b_, estimates);
  const auto fma = [&](llvm::Value* a, llvm::Value* b, llvm::Value* c) {
    return b_.CreateIntrinsic(llvm::Intrinsic::fma, {x->getType()}, {a, b, c});
  };
  llvm::Value* e = fma(b_.CreateFNeg(x), r, llvm::ConstantFP::get(x->getType(), 1));
  llvm::Value* excess = fma(e, fma(e, e, e), e);
  // That is NaN where the estimate is zero or infinite, and then right.
  return b_.CreateSelect(b_.CreateFCmpORD(excess, excess), fma(r, excess, r), r);
}

llvm::Value* Emitter::emit_scale(llvm::Value* adjoint, llvm::Value* partial) {
  llvm::Value* zero = llvm::Constant::getNullValue(adjoint->getType());
  llvm::Value* product = b_.CreateFMul(adjoint, partial);
  if (vector_ != nullptr || loop_depth_ == 0)
    return b_.CreateSelect(b_.CreateFCmpUNE(adjoint, zero), product, zero);

  // A recurrence would wait for a selection, but not for a branch. Testing the bits leaves the CPU's
  // floating-point units to the products.
  llvm::BasicBlock* before = b_.GetInsertBlock();
  llvm::BasicBlock* rare = nullptr;
  when(
      b_.CreateIsNull(b_.CreateShl(b_.CreateBitCast(adjoint, b_.getInt64Ty()), 1)),
      [&] { rare = b_.GetInsertBlock(); }, true);
  llvm::PHINode* result = b_.CreatePHI(product->getType(), 2);
  result->addIncoming(product, before);
  result->addIncoming(zero, rare);
  return result;
}

llvm::Value* Emitter::emit_native_scalar(const ir::Instruction& instruction, bool is_wide) {
  const llvm::FunctionCallee callee = output_.getParent()->getOrInsertFunction(
      abi::scalar_prefix + module_.natives[ir::entry(instruction)].name, b_.getDoubleTy(), b_.getPtrTy());
  std::vector<llvm::Value*> arguments;
  for (const Value operand : instruction.operands)
    arguments.push_back(is_wide ? wide(operand) : scalar(operand));
  if (!is_wide) return b_.CreateCall(callee, {to_stack(arguments)});

  llvm::Type* type = arguments[0]->getType();
  llvm::Value* results = stack_memory(type);
  b_.CreateStore(llvm::Constant::getNullValue(type), results);
  count_up(integer(vector_->width), 1, [&](llvm::Value* lane) {
    llvm::Value* bits =
        b_.CreateZExt(b_.CreateBitCast(vector_->mask, b_.getIntNTy(vector_->width)), b_.getInt64Ty());
    when(b_.CreateTrunc(b_.CreateLShr(bits, lane), b_.getInt1Ty()), [&] {
      std::vector<llvm::Value*> own;
      own.reserve(arguments.size());
      for (llvm::Value* argument : arguments) own.push_back(b_.CreateExtractElement(argument, lane));
      b_.CreateStore(b_.CreateCall(callee, {to_stack(own)}), b_.CreateGEP(b_.getDoubleTy(), results, lane));
    });
  });
  return b_.CreateLoad(type, results);
}

}  // namespace jrjc::codegen
