#pragma once

#include "compiler/ir/bound_data.h"

namespace jrjc::rows {

/// Where costly terms of a likelihood depend only on data with few distinct values, as the gamma functions of
/// a negative binomial depend on the count alone, moves them to a loop of their own, which can then collapse.
/// Returns whether it moved any.
bool split_terms(ir::Module& module, ir::Function& function, ir::BoundData& data);

}  // namespace jrjc::rows
