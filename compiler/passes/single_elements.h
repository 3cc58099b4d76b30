#pragma once

#include "compiler/ir/ir.h"

namespace jrjc::passes {

/// Where a loop fills a buffer element by element, and a later instruction reads one fixed element, computes
/// that element again there. The loop may then have only one reader, and be fused with it. Returns whether it
/// found any.
bool recompute_single_elements(ir::Module& module, ir::Function& function);

}  // namespace jrjc::passes
