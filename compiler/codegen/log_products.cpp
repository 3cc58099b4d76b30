// A sum of logarithms as the logarithm of a product. Each lane keeps a mantissa between 1 and 2 and a binary
// exponent, so the product cannot overflow.

#include <bit>
#include <numbers>

#include "compiler/codegen/emitter.h"

namespace jrjc::codegen {
namespace {

constexpr int mantissa_bits = 52;
constexpr std::int64_t exponent_bias = 1023;
/// Four such factors and a mantissa multiply to a normal number.
constexpr double largest_factor = 0x1p250;

}  // namespace

const Emitter::LogProduct& Emitter::log_product(Value factor) {
  const auto [found, is_new] = log_products_.try_emplace(factor);
  if (!is_new) return found->second;
  llvm::Type* reals = llvm::FixedVectorType::get(b_.getDoubleTy(), plan_.register_width);
  llvm::Type* integers = reals->getWithNewType(b_.getInt64Ty());
  found->second = {stack_memory(reals), stack_memory(integers)};
  llvm::IRBuilder<> start(slots_->getParent(), slots_->getParent()->getFirstInsertionPt());
  start.CreateStore(llvm::ConstantFP::get(reals, 1), found->second.mantissas);
  start.CreateStore(llvm::Constant::getNullValue(integers), found->second.exponents);
  return found->second;
}

void Emitter::add_log_to_target(llvm::Value* argument, Value factor) {
  add_in_place(target_, b_.CreateFMul(call_math_library(ir::Op::Log, argument), scalar(factor)));
}

void Emitter::emit_add_log(const ir::Instruction& addition) {
  const Value factor = addition.operands[1];
  if (vector_ == nullptr) return add_log_to_target(scalar(addition.operands[0]), factor);

  llvm::Value* arguments = wide(addition.operands[0]);
  const auto real = [&](double value) { return llvm::ConstantFP::get(arguments->getType(), value); };
  arguments = where_active(arguments, real(1));
  llvm::Value* is_unusual = b_.CreateOr(b_.CreateFCmpULT(arguments, real(1 / largest_factor)),
                                        b_.CreateFCmpUGT(arguments, real(largest_factor)));
  llvm::BasicBlock* unusual = new_block("unusual");
  llvm::BasicBlock* usual = new_block("usual");
  llvm::BasicBlock* after = new_block("after");
  b_.CreateCondBr(any_lane(is_unusual), unusual, usual, rarely());

  b_.SetInsertPoint(unusual);
  llvm::Value* spilled = stack_memory(arguments->getType());
  b_.CreateStore(arguments, spilled);
  count_up(integer(vector_->width), 1, [&](llvm::Value* lane) {
    add_log_to_target(b_.CreateLoad(b_.getDoubleTy(), b_.CreateGEP(b_.getDoubleTy(), spilled, lane)), factor);
  });
  b_.CreateBr(after);

  b_.SetInsertPoint(usual);
  const LogProduct& product = log_product(factor);
  const unsigned width = plan_.register_width;
  llvm::Value* factors = slice(arguments, 0, width);
  for (unsigned first = width; first < vector_->width; first += width)
    factors = b_.CreateFMul(factors, slice(arguments, first, width));
  llvm::Type* reals = factors->getType();
  llvm::Type* integers = reals->getWithNewType(b_.getInt64Ty());
  const auto whole = [&](std::int64_t value) { return llvm::ConstantInt::getSigned(integers, value); };
  llvm::Value* bits =
      b_.CreateBitCast(b_.CreateFMul(b_.CreateLoad(reals, product.mantissas), factors), integers);
  add_in_place(product.exponents, b_.CreateSub(b_.CreateLShr(bits, mantissa_bits), whole(exponent_bias)));
  bits = b_.CreateOr(b_.CreateAnd(bits, whole((std::int64_t{1} << mantissa_bits) - 1)),
                     whole(std::bit_cast<std::int64_t>(1.0)));
  b_.CreateStore(b_.CreateBitCast(bits, reals), product.mantissas);
  b_.CreateBr(after);
  b_.SetInsertPoint(after);
}

void Emitter::flush_log_products() {
  llvm::Type* reals = llvm::FixedVectorType::get(b_.getDoubleTy(), plan_.register_width);
  for (const auto& [factor, product] : log_products_) {
    llvm::CallInst* mantissa = b_.CreateFMulReduce(llvm::ConstantFP::get(b_.getDoubleTy(), 1),
                                                   b_.CreateLoad(reals, product.mantissas));
    mantissa->setHasAllowReassoc(true);
    add_log_to_target(mantissa, factor);
    llvm::Value* exponent =
        add_lanes(b_.CreateLoad(reals->getWithNewType(b_.getInt64Ty()), product.exponents));
    llvm::Value* unit =
        b_.CreateFMul(llvm::ConstantFP::get(b_.getDoubleTy(), std::numbers::ln2), scalar(factor));
    add_in_place(target_, b_.CreateFMul(b_.CreateSIToFP(exponent, b_.getDoubleTy()), unit));
  }
}

}  // namespace jrjc::codegen
