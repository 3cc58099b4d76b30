#pragma once

#include "compiler/ir/ir.h"

namespace jrjc::passes {

/// Where only one loop uses a buffer, and each iteration only its own row of it, gives each iteration a
/// buffer of one row instead. The loop may then run its adjoint at once, with no tape. Returns whether it
/// found any.
bool privatize_rows(ir::Module& module, ir::Function& function);

}  // namespace jrjc::passes
