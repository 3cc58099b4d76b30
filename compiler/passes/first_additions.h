#pragma once

#include "compiler/ir/ir.h"

namespace jrjc::passes {

/// Where a buffer is cleared, and a loop then makes the first addition to each element of a run, stores there
/// instead, and clears only the elements that are left.
void store_first_additions(ir::Module& module, ir::Function& function);

}  // namespace jrjc::passes
