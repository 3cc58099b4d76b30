#pragma once

#include <span>
#include <vector>

#include "compiler/ir/ir.h"

namespace jrjc::autodiff {

/// Which values and buffers need adjoints: those that depend on one of `sources` and reach the target or one
/// of the function's outputs. An instruction with no result is active if it, or anything within it, moves
/// adjoints.
std::vector<bool> find_activity(const ir::Module& module, const ir::Function& function,
                                std::span<const ir::Value> sources);

}  // namespace jrjc::autodiff
