#pragma once

#include "compiler/ir/ir.h"

namespace jrjc::passes {

/// Rebuilds the function: folds constants, shares equal values, moves pure work out of loops, forwards stores
/// to loads, drops repeated checks, turns small branches into selections, and unrolls tiny loops.
void simplify(ir::Module& module, ir::Function& function);

}  // namespace jrjc::passes
