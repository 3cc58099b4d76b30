#pragma once

#include <llvm/IR/IRBuilder.h>

#include "compiler/ir/ir.h"

namespace jrjc::codegen {

/// Inline code for `exp`, `expm1`, `log` or `log1p` of a vector of doubles, within two units in the last
/// place, and with the C library's results for infinities, NaN, zero and subnormal numbers.
llvm::Value* vector_math(llvm::IRBuilder<>& builder, ir::Op op, llvm::Value* x);

struct SineAndCosine {
  llvm::Value* sine;
  llvm::Value* cosine;
};

/// Inline code for both, from one reduction of a vector of angles. They are within one unit in the last place
/// up to `abi::largest_inline_angle`, and meaningless beyond. The CPU must have fused multiply-adds.
SineAndCosine vector_sine_and_cosine(llvm::IRBuilder<>& builder, llvm::Value* x);

}  // namespace jrjc::codegen
