#pragma once

#include <span>

#include "runtime/model/model.h"

namespace jrjc {

/// CmdStan may write only six digits, so that a simplex misses its sum and an ordered vector has ties. This
/// puts the parameters at the start of `draw` back on their constraints, where rounding explains the
/// distance.
void undo_rounding(std::span<const Variable> variables, std::span<double> draw);

}  // namespace jrjc
