#pragma once

#include "compiler/ir/ir.h"

namespace jrjc::passes {

/// Where a sum is gathered in a cell only to be added to the target, adds its terms to the target instead. A
/// loop that then only adds to the target needs no tape.
void sink_target(ir::Module& module, ir::Function& function);

/// Splits each addition to the target by when and where its terms are known, so that each part can be hoisted
/// or done at bind time. Terms known together keep their order, and a sum that rounds as written stays whole.
void split_target(ir::Module& module, ir::Function& function);

/// Makes each addition to the target that has a message fail with it unless the term is finite.
void check_target_terms(ir::Module& module, ir::Function& function);

/// Forgets stated derivatives: all of them, or only those in inputs that do not depend on parameters.
void drop_partials(ir::Function& function);
void drop_constant_partials(const ir::Module& module, ir::Function& function);

}  // namespace jrjc::passes
