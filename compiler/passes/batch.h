#pragma once

#include "compiler/ir/ir.h"

namespace jrjc::passes {

/// Makes a finished density, or its gradient, one loop over `count` points, whose iterations are independent.
/// Its parameters become the log densities, any gradients, and the points; the last two hold one after
/// another. It adds nothing to the target. A point that is rejected either gets minus infinity, or fails the
/// whole call. Returns the loop, or `none` if the dimension is not a positive constant.
ir::Value batch_points(ir::Module& module, ir::Function& function, std::int64_t count);

}  // namespace jrjc::passes
