#pragma once

#include "compiler/ir/ir.h"

namespace jrjc::passes {

/// Records which scalars that `function` exports are constants or equal to one another, and their ranges, so
/// that simplifying the functions that import them can use it.
void note_constant_globals(ir::Module& module, const ir::Function& function);

}  // namespace jrjc::passes
