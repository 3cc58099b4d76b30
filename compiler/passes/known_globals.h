#pragma once

// Facts about globals, recorded in the module for `simplify` to use in the functions that read them.

#include "compiler/ir/bound_data.h"

namespace jrjc::passes {

/// Before `function` has run: which scalars that it exports are constants or equal to one another, and their
/// ranges.
void note_constant_globals(ir::Module& module, const ir::Function& function);

/// For the globals of the data stage that `function` reads: the values of integers, the ranges of integer
/// buffers, and whether reals are finite or a buffer is all ones. Other values of reals stay out of the code,
/// so that it can serve other data.
void note_bound_globals(ir::Module& module, const ir::Function& function, const ir::BoundData& data);

}  // namespace jrjc::passes
