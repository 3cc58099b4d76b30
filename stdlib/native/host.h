#pragma once

// How generated code calls a function of the host. The operands are the output, a layout, then the arguments.
// The layout holds the position of the function in the program and the number of arguments, then each
// argument's rank and sizes. The machine that runs the code knows the host's functions, and so makes these
// two calls itself.

#include "stdlib/native/natives.h"

namespace jrjc::native {

/// Writes the sizes of the result.
extern const BlockFunction host_shape;
/// Writes the result.
extern const BlockFunction host_value;

/// The machine makes this call too. It runs the callback once for each share of a loop, on any threads, with
/// a cell that holds the share's number and then the operands. Each operand's `rows` is the number of shares,
/// and its `columns` that of the operands.
extern const BlockFunction shares;

}  // namespace jrjc::native
