#pragma once

#include "compiler/lower/context.h"

namespace jrjc::lower {

using Arguments = std::vector<Operand>;

Operand lower_call(Context& context, const ast::Call& call, const ast::Expression& expression);

/// Where a call is written, and its type.
struct CallInfo {
  Location location;
  std::string name;
  Type result;
  /// The position within a vectorised call.
  Value element = ir::none;
};

/// Applies a function to values, broadcasting as the callee says.
Operand apply(Context& context, const ast::Callee& callee, Arguments arguments, const CallInfo& call);
/// Applies it once, to arguments that promote to its parameters.
Operand invoke(Context& context, const ast::Function& function, Arguments arguments, const CallInfo& call);
/// Applies the library's function `name`. Its failures are reported at `location`, after `subject`.
Operand apply_library(Context& context, std::string_view name, Arguments arguments, const Location& location,
                      const std::string& subject);

/// The common length of the arguments that have more dimensions than their parameters, or `none` if there are
/// no such arguments.
Value broadcast_length(Context& context, const ast::Function& function, Arguments& arguments,
                       const CallInfo& call);
/// The arguments for one position of such a call.
Arguments arguments_at(Context& context, const ast::Function& function, const Arguments& arguments,
                       Value position);

// Calls that are not inlined.

Operand call_intrinsic(Context& context, const std::string& name, const Arguments& arguments,
                       const CallInfo& call);
Operand call_native(Context& context, const ast::Function& function, const Arguments& arguments,
                    const CallInfo& call);
/// Runs a native function of containers, whose first `native.outputs` operands are dense and are written.
void call_native_block(Context& context, ir::Native native, const Arguments& operands, const CallInfo& call);
Operand call_recursive(Context& context, const ast::Function& function, const Arguments& arguments,
                       const CallInfo& call);
Operand call_laplace(Context& context, const ast::Call& call, const CallInfo& info);
Operand call_map_rect(Context& context, const ast::Call& call, const CallInfo& info);
/// The solvers of differential and algebraic equations, and `integrate_1d`.
Operand call_solver(Context& context, const ast::Call& call, const ast::Expression& expression);

/// Runs the function's body in the current block.
Operand inline_body(Context& context, const ast::Function& function, Arguments arguments,
                    std::optional<Site> site);

}  // namespace jrjc::lower
