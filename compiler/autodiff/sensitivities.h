#pragma once

#include <vector>

#include "compiler/ir/ir.h"

namespace jrjc::autodiff {

/// For each call of an ODE solver with few states in a differentiated function, adds the `coupled` function
/// of `native::Callback`. It holds a copy of the pullback for each state, so that the passes can share their
/// work and drop their zeros.
void add_sensitivity_equations(ir::Module& module, std::size_t index);

}  // namespace jrjc::autodiff
