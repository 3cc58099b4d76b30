#pragma once

#include "compiler/ir/ir.h"

namespace jrjc::passes {

/// Where an iteration reads the element that the one before it wrote, as a recurrence does, passes the value
/// in a cell too. That becomes a register, so the iteration does not wait for the store. Returns whether
/// anything changed.
bool carry_recurrences(ir::Module& module, ir::Function& function);

}  // namespace jrjc::passes
