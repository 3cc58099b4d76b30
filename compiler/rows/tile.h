#pragma once

#include "compiler/ir/bound_data.h"

namespace jrjc::rows {

/// Where each iteration of a loop reads a row of a wide matrix of data, stores the matrix in panels of
/// `ir::panel_rows` rows. The loop then reads one aligned stream, where it had one for each column. No
/// derivative may be taken afterwards.
void tile_matrices(ir::Module& module, ir::Function& function, ir::BoundData& data);

}  // namespace jrjc::rows
