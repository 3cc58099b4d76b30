#pragma once

#include "compiler/ir/ir.h"

namespace jrjc::passes {

/// In a long loop, a logarithm that is only a term of the target becomes an `AddLog`, for which the code
/// multiplies the arguments and takes one logarithm at the end. Each logarithm is then right to 2e-16 in
/// absolute terms, and `SumTree` bounds the constant that multiplies it. No derivative may be taken
/// afterwards.
void separate_log_terms(ir::Module& module, ir::Function& function);

}  // namespace jrjc::passes
