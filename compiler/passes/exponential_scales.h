#pragma once

#include "compiler/ir/ir.h"

namespace jrjc::passes {

/// Where an exponential is used only for its relaxed reciprocal, as a scale often is, takes the exponential of
/// the negative instead, which saves the division.
void invert_exponentials(ir::Module& module, ir::Function& function);

}  // namespace jrjc::passes
