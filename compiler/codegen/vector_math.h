#pragma once

#include <llvm/IR/IRBuilder.h>

#include "compiler/ir/ir.h"

namespace jrjc::codegen {

/// Inline code for `exp`, `expm1`, `log` or `log1p` of a vector of doubles, within two units in the last
/// place, and with the C library's results for infinities, NaN, zero and subnormal numbers.
llvm::Value* vector_math(llvm::IRBuilder<>& builder, ir::Op op, llvm::Value* x);

}  // namespace jrjc::codegen
