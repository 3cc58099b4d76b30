#pragma once

#include <vector>

#include "compiler/ir/ir.h"

namespace jrjc::passes {

/// Moves the work that can be done at `stage` out of `function`, given `find_stages` of it, and returns the
/// function that does that work. Checks and terms of the target go for good. A value that the rest needs
/// arrives in a global: a scalar, a buffer, or an array with an element for each iteration. One that is
/// cheap, or stands in a ragged loop, is computed again instead.
ir::Function split_off(ir::Module& module, ir::Function& function, const std::vector<ir::Stage>& stages,
                       ir::Stage stage);

}  // namespace jrjc::passes
