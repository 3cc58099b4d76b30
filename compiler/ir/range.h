#pragma once

#include "compiler/ir/ir.h"

namespace jrjc::ir {

/// Bounds on a pure integer instruction or a load, from its operands'. Unbounded if it might wrap.
Range range_of(const Module& module, const Function& function, const Instruction& instruction);

/// Whether `0 <= index < size` wherever both are defined.
bool is_in_range(const Function& function, Value index, Value size);

/// Whether the load, store or accumulation stays within its buffer even where no check has run.
bool is_in_bounds(const Function& function, const Instruction& access);

}  // namespace jrjc::ir
