#pragma once

#include <memory>
#include <span>

#include "compiler/check/check.h"
#include "compiler/syntax/parse.h"

namespace jrjc {

/// As `check_source`, for a tree that was built and not read from one file.
std::shared_ptr<const CheckedProgram> check_tree(syntax::ParsedProgram built,
                                                 std::span<const HostFunction> functions);

}  // namespace jrjc
