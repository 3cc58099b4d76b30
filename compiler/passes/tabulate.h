#pragma once

#include "compiler/ir/ir.h"

namespace jrjc::passes {

/// Where a loop takes a costly function of elements that it picks again and again from a short buffer, as in
/// `log(sigma[group[n]])`, computes the function once for each element, before the loop.
void tabulate_gathers(ir::Module& module, ir::Function& function);

}  // namespace jrjc::passes
