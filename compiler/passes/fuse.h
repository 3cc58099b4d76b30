#pragma once

#include "compiler/ir/ir.h"

namespace jrjc::passes {

/// Joins a loop that fills a buffer with a later loop of the same count that reads it element by element, so
/// that the buffer can go.
void fuse_loops(const ir::Module& module, ir::Function& function);

/// Also joins short loops that run through the same elements, as a prior and a likelihood do, so that those
/// are read and written once. A loop that is joined so may no longer collapse.
void fuse_siblings(const ir::Module& module, ir::Function& function);

}  // namespace jrjc::passes
