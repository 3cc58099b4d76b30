#pragma once

#include <memory>
#include <vector>

#include "compiler/codegen/generate.h"
#include "compiler/jit/linker.h"

namespace jrjc::jit {

/// Compiles the units side by side and links them. With `uses_cache`, object code is kept in the user's cache
/// under a digest of all that it depends on: the unit's IR, the CPU, LLVM and the code generator's own
/// source.
std::unique_ptr<LinkedCode> load(const ir::Module& module, const std::vector<codegen::Unit>& units,
                                 bool uses_cache);

}  // namespace jrjc::jit
