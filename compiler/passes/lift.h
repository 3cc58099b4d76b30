#pragma once

#include "compiler/ir/ir.h"

namespace jrjc::passes {

/// Moves pure work on data out of the branches that depend on parameters, so that it can be done at bind
/// time.
void lift_early_values(const ir::Module& module, ir::Function& function);

}  // namespace jrjc::passes
