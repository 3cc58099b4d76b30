#pragma once

#include "compiler/rows/runs.h"

namespace jrjc::rows {

/// Appends loops that apply the formula to sorted copies of the data, run by run. If a few runs differ in the
/// length of a loop within the formula, as the categories of a sequential ordinal model do, each has its own
/// copy of the formula, in which that length is a constant.
void emit_runs(ir::Builder& b, ir::BoundData& data, Rows& rows, const Runs& runs);

}  // namespace jrjc::rows
