#pragma once

#include "compiler/ir/ir.h"

namespace jrjc::passes {

/// Where a native function of containers is called again on inputs that have not changed, copies the earlier
/// results instead. So `eigenvectors_sym(A)` and `eigenvalues_sym(A)` share one decomposition, and two
/// densities one Cholesky factor. Returns whether anything changed.
bool share_native_calls(ir::Module& module, ir::Function& function);

}  // namespace jrjc::passes
