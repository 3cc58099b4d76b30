#pragma once

#include "compiler/ir/ir.h"

namespace jrjc::passes {

/// Takes constants, and factors that are the same in every iteration, out of a loop's sums, where the
/// products are relaxed. Sums that then have the same terms are added up once, as the squares of a normal
/// likelihood are for the target and for the derivative in its scale.
void factor_sums(ir::Module& module, ir::Function& function);

}  // namespace jrjc::passes
