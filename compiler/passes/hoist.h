#pragma once

#include "compiler/ir/ir.h"

namespace jrjc::passes {

/// Moves out of each loop the loads, checks, branches, inner loops and native calls that are the same in
/// every iteration, with the buffers that they fill. A term added in every iteration becomes a product.
void hoist_invariants(ir::Module& module, ir::Function& function);

}  // namespace jrjc::passes
