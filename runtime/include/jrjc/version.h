#pragma once

#include <string_view>

#include "jrjc/export.h"

namespace jrjc {

/// `major.minor.patch`.
JRJC_API std::string_view version();

}  // namespace jrjc
