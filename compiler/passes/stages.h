#pragma once

#include <vector>

#include "compiler/ir/ir.h"

namespace jrjc::passes {

/// For each instruction, the earliest stage at which it can run. A buffer's is that of its last-known
/// contents. `effects` is the earliest stage at which the function may print or call, and `draws` at which it
/// may draw.
std::vector<ir::Stage> find_stages(const ir::Module& module, const ir::Function& function,
                                   ir::Stage effects = ir::Stage::Parameter,
                                   ir::Stage draws = ir::Stage::Parameter);

/// Replaces each `Varies` by its value. Returns whether there was one.
bool resolve_stage_queries(const ir::Module& module, ir::Function& function);

}  // namespace jrjc::passes
