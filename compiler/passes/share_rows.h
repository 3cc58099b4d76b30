#pragma once

#include "compiler/ir/ir.h"

namespace jrjc::passes {

/// Makes each long loop whose iterations are independent a function of its own, which the native `shares`
/// runs once for each share of them. A share has its own sums, which are then added in order. The shares
/// depend on the program and the sizes of its data alone, so the result is the same on any number of threads.
/// No other pass may follow, since the call's effects are not those of a native.
void share_rows(ir::Module& module, ir::Function& function);

}  // namespace jrjc::passes
