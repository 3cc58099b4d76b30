#pragma once

#include "compiler/ir/ir.h"

namespace jrjc::passes {

/// Makes a `while` loop that steps an integer by one up to a fixed limit a counted loop, which needs no tape
/// and lets the loop around it be vectorised. Returns whether it found any.
bool count_while_loops(ir::Module& module, ir::Function& function);

}  // namespace jrjc::passes
