#pragma once

#include <string>

#include "compiler/ir/ir.h"

namespace jrjc::ir {

/// The function as text. It holds all that the function's machine code depends on.
std::string to_string(const Module& module, const Function& function);

}  // namespace jrjc::ir
