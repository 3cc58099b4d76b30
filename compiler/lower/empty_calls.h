#pragma once

#include "compiler/lower/calls.h"

namespace jrjc::lower {

/// For a user's vectorised call of a distribution, whose loop of `length` passes checks nothing if it is
/// empty: makes, in that case, those checks of the body that involve only the scalar arguments. As in Stan, a
/// negative scale is then rejected with no observations too.
void check_shared_arguments(Context& context, const ast::Function& function, const Arguments& arguments,
                            Value length, const CallInfo& call);

}  // namespace jrjc::lower
