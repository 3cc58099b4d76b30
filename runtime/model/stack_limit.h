#pragma once

#include <cstdint>

namespace jrjc {

/// The address below which a program's recursion, started by the caller, must not take this thread's stack.
std::uintptr_t recursion_limit();

}  // namespace jrjc
