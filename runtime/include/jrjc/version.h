#pragma once

#include <string_view>

namespace jrjc {

/// `major.minor.patch`.
std::string_view version();

}  // namespace jrjc
