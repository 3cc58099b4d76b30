#pragma once

#include "compiler/ir/builder.h"

namespace jrjc::ir {

/// A simpler value equal to the pure `instruction`, or `none`. It may reorder the instruction's operands.
/// Real identities hold for NaN and infinities, though not for the sign of zero.
Value fold(Builder& builder, Instruction& instruction);

}  // namespace jrjc::ir
