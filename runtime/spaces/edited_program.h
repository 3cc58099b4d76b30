#pragma once

#include <functional>
#include <memory>
#include <string>

#include "compiler/check/check.h"

namespace jrjc {

/// `whole` after `edit`, which must leave a checked tree. `description` counts among its sources, so that its
/// fingerprint differs from the whole's.
std::shared_ptr<const CheckedProgram> edit_program(std::shared_ptr<const CheckedProgram> whole,
                                                   const std::string& description,
                                                   const std::function<void(ast::Program&)>& edit);

}  // namespace jrjc
