#pragma once

#include "compiler/ir/bound_data.h"

namespace jrjc::rows {

/// Where a buffer is read only through arrays of indices that are data, as in `mu[censored]` or `mu[year[n],
/// site[n]]`, and no more elements are read than it has, each reader computes its own, from copies of the
/// data in its order. The subsets are then rows like any others. Returns whether it found any.
bool recompute_subsets(ir::Module& module, ir::Function& function, ir::BoundData& data);

}  // namespace jrjc::rows
