#pragma once

#include "compiler/ir/ir.h"

namespace jrjc::passes {

/// Makes one loop of two nested ones whose indices serve only to walk through matrices in the order of their
/// storage. It fills more vectors, and can be fused with a loop over the same elements as a vector. Returns
/// whether anything changed, in which case the function must be simplified.
bool flatten_loops(ir::Function& function);

}  // namespace jrjc::passes
