// Exponentials, logarithms, sines and cosines: of scalars, and of vectors by the library's functions.

#include <llvm/IR/Module.h>

#include <bit>
#include <cmath>
#include <numbers>

#include "compiler/codegen/emitter.h"

namespace jrjc::codegen {
namespace {

using ir::Op;

constexpr int table_bits = 6;
constexpr std::uint64_t table_size = 1 << table_bits;
/// Moves a whole number of the table's steps so that its quotient by the size is a double's exponent.
constexpr int step_shift = 52 - table_bits;

/// The bits of 2^(j / size), less what the shift of j adds to them.
llvm::Constant* table_of_powers(llvm::Module& module) {
  constexpr const char* name = "powers_of_two";
  if (llvm::Constant* known = module.getNamedGlobal(name)) return known;
  std::vector<std::uint64_t> bits(table_size);
  for (std::uint64_t j = 0; j < table_size; ++j)
    bits[j] =
        std::bit_cast<std::uint64_t>(std::exp2(static_cast<double>(j) / table_size)) - (j << step_shift);
  llvm::Constant* contents = llvm::ConstantDataArray::get(module.getContext(), bits);
  auto* table = llvm::cast<llvm::GlobalVariable>(module.getOrInsertGlobal(name, contents->getType()));
  table->setInitializer(contents);
  table->setConstant(true);
  table->setLinkage(llvm::GlobalValue::PrivateLinkage);
  return table;
}

}  // namespace

llvm::Value* Emitter::call_math_library(Op op, llvm::Value* x) {
  const bool is_quick = (op == Op::Log || op == Op::Log1p) && plan_.has_quick_logs;
  llvm::FunctionCallee callee = output_.getParent()->getOrInsertFunction(
      (is_quick ? "quick_" : "") + std::string(ir::name_of(op)), b_.getDoubleTy(), b_.getDoubleTy());
  llvm::cast<llvm::Function>(callee.getCallee())->addFnAttr(llvm::Attribute::NonLazyBind);
  llvm::CallInst* call = b_.CreateCall(callee, {x});
  call->setDoesNotAccessMemory();
  call->setDoesNotThrow();
  return call;
}

/// Tang's method (ACM TOMS 15, 1989), with Taylor's series for what the table leaves. Nearly every model
/// takes the exponential of a scale, and in a small one a call would be much of the time.
llvm::Value* Emitter::emit_scalar_exp(llvm::Value* x) {
  constexpr double largest = 707;
  constexpr double rounder = 0x1.8p52;
  // The first part of log(2) is short enough that its product with the number of steps is exact.
  constexpr std::array log_two = {0x1.62e42feep-1, 0x1.a39ef35793c76p-33};
  llvm::Type* type = b_.getDoubleTy();
  const auto real = [&](double value) { return llvm::ConstantFP::get(type, value); };
  const auto fma = [&](llvm::Value* a, llvm::Value* b, llvm::Value* c) {
    return b_.CreateIntrinsic(llvm::Intrinsic::fmuladd, {type}, {a, b, c});
  };
  llvm::Value* shifted = fma(x, real(table_size * std::numbers::log2e), real(rounder));
  llvm::Value* steps = b_.CreateFSub(shifted, real(rounder));
  llvm::Value* r = fma(steps, real(-log_two[1] / table_size), fma(steps, real(-log_two[0] / table_size), x));
  llvm::Value* square = b_.CreateFMul(r, r);
  llvm::Value* series =
      fma(square, fma(r, real(1.0 / 120), real(1.0 / 24)), fma(r, real(1.0 / 6), real(0.5)));
  llvm::Value* bits = b_.CreateBitCast(shifted, b_.getInt64Ty());
  llvm::Value* entry =
      b_.CreateLoad(b_.getInt64Ty(), b_.CreateGEP(b_.getInt64Ty(), table_of_powers(*output_.getParent()),
                                                  b_.CreateAnd(bits, table_size - 1)));
  llvm::Value* scale = b_.CreateBitCast(b_.CreateAdd(entry, b_.CreateShl(bits, step_shift)), type);
  llvm::Value* usual = fma(scale, fma(square, series, r), scale);

  llvm::BasicBlock* before = b_.GetInsertBlock();
  llvm::CallInst* extreme = nullptr;
  when(
      b_.CreateFCmpUGT(b_.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, x), real(largest)),
      [&] { extreme = llvm::cast<llvm::CallInst>(call_math_library(Op::Exp, x)); }, true);
  llvm::PHINode* result = b_.CreatePHI(type, 2);
  result->addIncoming(usual, before);
  result->addIncoming(extreme, extreme->getParent());
  return result;
}

llvm::Value* Emitter::function_argument(const ir::Instruction& instruction) {
  llvm::Value* x = wide(instruction.operands[0]);
  return where_active(x, llvm::ConstantFP::get(x->getType(), 1));
}

void Emitter::call_vector_function(const ir::Instruction& instruction, llvm::Value* values,
                                   llvm::Value* count, llvm::Value* cosines) {
  const Op op = instruction.op;
  const std::string_view name = op == Op::AddLog      ? "sum_of_logs"
                                : ir::is_circular(op) ? "sin_and_cos"
                                                      : ir::name_of(op);
  std::vector<llvm::Value*> arguments = {values, count};
  std::vector<llvm::Type*> types = {b_.getPtrTy(), b_.getInt64Ty()};
  if (ir::is_circular(op)) {
    arguments.push_back(cosines);
    types.push_back(b_.getPtrTy());
  }
  llvm::FunctionCallee callee = output_.getParent()->getOrInsertFunction(
      abi::vector_prefix + std::string(name),
      llvm::FunctionType::get(op == Op::AddLog ? b_.getDoubleTy() : b_.getVoidTy(), types, false));
  llvm::cast<llvm::Function>(callee.getCallee())->addFnAttr(llvm::Attribute::NonLazyBind);
  llvm::Value* result = b_.CreateCall(callee, arguments);
  if (op == Op::AddLog) add_in_place(target_, b_.CreateFMul(result, scalar(instruction.operands[1])));
}

Emitter::Results Emitter::apply_to_vector(const ir::Instruction& instruction, llvm::Value* x) {
  llvm::Type* type = x->getType();
  llvm::Value* memory = stack_memory(type, 2);
  llvm::Value* cosines = b_.CreateConstGEP1_32(type, memory, 1);
  b_.CreateStore(x, memory);
  call_vector_function(instruction, memory, integer(width_of(x)), cosines);
  return {b_.CreateLoad(type, memory),
          ir::is_circular(instruction.op) ? b_.CreateLoad(type, cosines) : nullptr};
}

/// The vector functions and the scalar ones may differ in the last place. A function keeps to one kind for
/// what rounds as written, so that `exp(rate * end) - exp(rate * t[n])` is zero at a tie.
llvm::Value* Emitter::emit_transcendental(Value value) {
  const ir::Instruction& instruction = function_[value];
  const Op op = instruction.op;
  const Value argument = instruction.operands[0];
  const auto pick = [&](const Results& results) { return op == Op::Cos ? results.cosines : results.values; };
  if (is_wide(value)) {
    if (!ir::is_circular(op)) return apply_to_vector(instruction, function_argument(instruction)).values;
    const auto [both, is_new] = angles_.try_emplace(argument);
    if (is_new) {
      open_angles_.push_back(argument);
      both->second = apply_to_vector(instruction, function_argument(instruction));
    }
    return pick(both->second);
  }
  llvm::Value* x = scalar(argument);
  if (!ir::is_relaxed(instruction) && plan_.polynomials.contains(op)) {
    return b_.CreateExtractElement(
        pick(apply_to_vector(instruction, b_.CreateVectorSplat(plan_.register_width, x))), std::uint64_t{0});
  }
  const llvm::IRBuilder<>::FastMathFlagGuard guard(b_);
  b_.clearFastMathFlags();
  return op == Op::Exp && plan_.inlines_exp ? emit_scalar_exp(x) : call_math_library(op, x);
}

void Emitter::emit_add_log(const ir::Instruction& addition) {
  if (vector_ != nullptr) {
    apply_to_vector(addition, function_argument(addition));
    return;
  }
  add_in_place(target_, b_.CreateFMul(call_math_library(Op::Log, scalar(addition.operands[0])),
                                      scalar(addition.operands[1])));
}

}  // namespace jrjc::codegen
