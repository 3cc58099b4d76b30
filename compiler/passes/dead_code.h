#pragma once

#include "compiler/ir/ir.h"

namespace jrjc::passes {

/// Removes what has no bearing on the function's effects, including all writes to buffers that nothing reads.
/// Returns whether anything changed.
bool remove_dead_code(const ir::Module& module, ir::Function& function);

}  // namespace jrjc::passes
