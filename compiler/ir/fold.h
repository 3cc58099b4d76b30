#pragma once

#include "compiler/ir/builder.h"

namespace jrjc::ir {

/// A simpler value equal to the pure `instruction`, or `none`. It may reorder the instruction's operands.
/// An identity of reals holds for every operand, zeros of either sign included, unless the instruction is
/// relaxed.
Value fold(Builder& builder, Instruction& instruction);

}  // namespace jrjc::ir
