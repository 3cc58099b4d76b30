#pragma once

#include <string_view>

namespace jrjc::jit {

/// The address of a native function, a service of the host or a C function that generated code may call, or
/// null.
const void* find_symbol(std::string_view name);

}  // namespace jrjc::jit
