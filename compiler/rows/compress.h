#pragma once

#include "compiler/ir/bound_data.h"

namespace jrjc::rows {

/// Where the left factor of a product of matrices is data and mostly zeros, multiplies by its other elements
/// alone. No derivative may be taken afterwards.
void compress_matrices(ir::Module& module, ir::Function& function, ir::BoundData& data);

}  // namespace jrjc::rows
