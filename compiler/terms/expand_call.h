#pragma once

#include <functional>
#include <optional>
#include <string>

#include "compiler/terms/trees.h"

namespace jrjc {

/// Whether evaluating it may add to the target.
bool adds_to_target(const ast::Expression& expression);

/// The body of the function that `call` calls or that `reduce_sum` sums, with the arguments in place of its
/// parameters, `suffix` after the name of each of its variables, and what `use` makes of each value that it
/// returns. Empty if the function is recursive, is not written in Stan, or returns from within a loop.
std::optional<ast::Statement> expand_call(const ast::Call& call, const std::string& suffix,
                                          const trees::Maker& make,
                                          const std::function<ast::Statement(ast::Expression)>& use);

}  // namespace jrjc
