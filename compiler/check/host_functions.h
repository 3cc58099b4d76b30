#pragma once

#include <span>
#include <vector>

#include "compiler/syntax/ast.h"
#include "compiler/syntax/diagnostics.h"
#include "jrjc/function.h"

namespace jrjc::check {

/// Makes the host's function of the same name the definition of each declaration that has no other.
void attach_host_functions(std::span<const HostFunction> supplied, std::vector<ast::Function>& functions,
                           Diagnostics& diagnostics);

/// Gives each of them an empty body, once bodies have been checked.
void complete_host_functions(std::vector<ast::Function>& functions);

}  // namespace jrjc::check
