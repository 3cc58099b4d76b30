#pragma once

#include "compiler/ir/ir.h"

namespace jrjc::passes {

/// Removes writes that are overwritten, or go out of scope, before they are read. A scratch buffer that each
/// iteration of a loop overwrites before reading becomes local to the iteration. Returns whether anything
/// changed.
bool remove_dead_stores(const ir::Module& module, ir::Function& function);

}  // namespace jrjc::passes
