#pragma once

#include <string_view>

#include "compiler/ir/ir.h"

namespace jrjc::ir {

/// Throws InternalError, naming `pass`, unless every operand is in scope and of the kind that its use needs.
void verify(const Module& module, const Function& function, std::string_view pass);

}  // namespace jrjc::ir
