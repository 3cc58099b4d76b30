#pragma once

#include <string>

namespace jrjc {

/// Differs between two processes if their builds of jrjc, C libraries or kinds of processor do. Where it is
/// the same, floating-point results are too.
std::string platform_identity();

}  // namespace jrjc
