#pragma once

#include "compiler/ir/ir.h"

namespace jrjc::passes {

/// Where a buffer is last used to fill a new one, as when a function's result is assigned, makes them one.
/// Returns whether it removed any copy.
bool remove_whole_copies(const ir::Module& module, ir::Function& function);

}  // namespace jrjc::passes
