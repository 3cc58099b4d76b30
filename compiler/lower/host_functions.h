#pragma once

#include "compiler/lower/calls.h"

namespace jrjc::lower {

/// Calls a function that the host defines, as stdlib/native/host.h describes.
Operand call_host_function(Context& context, const ast::Function& function, const Arguments& arguments,
                           const CallInfo& call);

}  // namespace jrjc::lower
