#pragma once

#include <string>
#include <vector>

#include "compiler/ir/ir.h"

namespace jrjc::codegen {

/// Functions that are compiled together, with all that they call.
struct Unit {
  std::vector<std::size_t> entries;
  /// Off, the code is made quickly, for running once.
  bool is_hot = true;
};

enum class Output : std::uint8_t { Object, Assembly, Llvm };

/// Code for the host CPU. Each entry is an `abi::Function` under its own name.
std::string generate(const ir::Module& module, const Unit& unit, Output output);

/// The unit's functions, entries first.
std::vector<std::size_t> functions_of(const ir::Module& module, const Unit& unit);

/// The host CPU with its features, and the version of LLVM.
std::string describe_target();

}  // namespace jrjc::codegen
