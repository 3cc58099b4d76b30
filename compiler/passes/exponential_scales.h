#pragma once

#include "compiler/ir/ir.h"

namespace jrjc::passes {

/// Where a loop takes the relaxed logarithm of an exponential times, or over, what is the same in every
/// iteration, as of a mean and a shape, takes the logarithms of the two. Returns whether it found any.
bool cancel_exponentials(ir::Module& module, ir::Function& function);

/// Where an exponential is used only for its relaxed reciprocal, as a scale often is, takes the exponential
/// of the negative instead, which saves the division.
void invert_exponentials(ir::Module& module, ir::Function& function);

}  // namespace jrjc::passes
