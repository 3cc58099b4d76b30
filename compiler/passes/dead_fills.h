#pragma once

#include "compiler/ir/ir.h"

namespace jrjc::passes {

/// Removes the filling of a buffer whose every element is stored to, by any number of loop nests, before
/// anything reads it.
void remove_dead_fills(const ir::Module& module, ir::Function& function);

}  // namespace jrjc::passes
