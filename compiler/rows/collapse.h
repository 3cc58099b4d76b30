#pragma once

#include "compiler/ir/bound_data.h"

namespace jrjc::rows {

/// Replaces the rows of a likelihood by fewer, weighted ones that give the same sum for every value of the
/// parameters. Rows are grouped by the data that enter in a general way. Within a group the rest enter as a
/// polynomial of degree two at most, so any rows with the same mean and covariance will do. That covers
/// repeated rows, exponential families within groups, and Gaussian regressions, with no knowledge of
/// distributions.
void collapse_rows(ir::Module& module, ir::Function& function, ir::BoundData& data);

}  // namespace jrjc::rows
