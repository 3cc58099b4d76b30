#pragma once

#include "compiler/ir/ir.h"

namespace jrjc::passes {

/// Where a loop adds multiples of vectors of data to one vector, as in `for (k in 1:K) mu += b[k] * x[k]`,
/// puts the loop over elements outside. That is the form of a matrix times a vector, which can be fused with
/// its consumer and collapsed. Returns whether anything changed.
bool interchange_loops(ir::Module& module, ir::Function& function);

}  // namespace jrjc::passes
