#pragma once

#include "compiler/ir/bound_data.h"

namespace jrjc::rows {

/// Sorts the rows of a loop with group indices into long runs in which an index is constant or counts up, as
/// items and persons do in a table of responses, and makes each run an inner loop. What was gathered and
/// scattered is then one element, or adjacent ones. Rows that take different costly branches get runs of
/// their own likewise, so that a vector of them takes only one. Where runs would be too short, the rows of a
/// group are bundled instead: each lane takes one bundle, and gathers and scatters once for all its rows.
void segment_rows(ir::Module& module, ir::Function& function, ir::BoundData& data);

}  // namespace jrjc::rows
