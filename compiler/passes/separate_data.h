#pragma once

#include "compiler/ir/ir.h"

namespace jrjc::passes {

/// Takes a row's data out of the library's logarithms, reciprocals and exponentials: `log(s * w)` becomes
/// `log(s) + log(w)`, `1 / (s * w)` a product of two reciprocals, and `exp(a + offset)` a product of two
/// exponentials. The parts on data are then computed once, and the rows may collapse. A row whose data are
/// extreme, or of the wrong sign, keeps the formula as it was. Returns whether anything changed.
bool separate_data(ir::Module& module, ir::Function& function);

}  // namespace jrjc::passes
