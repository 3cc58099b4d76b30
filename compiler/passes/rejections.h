#pragma once

// A point whose target is not finite is as rejected as one that fails a check, and the reason for either
// comes from another function, the explanation. These passes trade one for the other, whichever is faster.
// They leave a function that prints as it is.

#include "compiler/ir/ir.h"

namespace jrjc::passes {

/// Where a condition on the parameters adds an infinity to the target, checks the condition instead, so that
/// the other side needs no branch.
void reject_infinite_terms(ir::Module& module, ir::Function& function);

/// Drops the messages of checks that reject, and those checks for NaN or infinity that the target makes
/// anyway.
void thin_rejections(ir::Module& module, ir::Function& function);

}  // namespace jrjc::passes
