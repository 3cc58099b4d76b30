#pragma once

// A user's function as a native solver calls it: an IR function of (result, time, state, arguments,
// constants). The user's further arguments travel in the last two: reals that may depend on parameters in
// `arguments`; sizes, integers and data in `constants`.

#include "compiler/lower/calls.h"

namespace jrjc::lower {

/// An argument that a solver passes on to the user's function.
struct Forwarded {
  Operand value;
  bool is_data = false;
};

std::vector<Forwarded> lower_forwarded(Context& context, std::span<const ast::Expression> written);

/// What the user's function takes before the forwarded arguments.
enum class Leading : std::uint8_t {
  /// The state.
  State,
  /// The same, where the state goes on with the reals that would be the arguments.
  StateBeforeArguments,
  TimeAndState,
  /// The time, and the two halves of a state of twice the size.
  TimeStateAndRates,
  /// The two elements of the state, as scalars.
  PointAndComplement,
};

struct Callback {
  /// Its position in the module.
  std::size_t function = 0;
  bool reads_time = false;
  Operand arguments, constants;
};

/// The function gives a real, or a container of `size` elements as its state is.
Callback make_callback(Context& context, const ast::Function& function, Leading leading, Value size,
                       std::span<const Forwarded> forwarded, const CallInfo& call);

/// Runs the native `name` on the callback. It writes the first `outputs` of its operands.
void call_with_callback(Context& context, const std::string& name, const Callback& callback,
                        std::size_t outputs, const Arguments& operands, const CallInfo& call);

/// The reals, as a vector.
Operand make_controls(Context& context, std::span<const Value> values);

/// The user's function that an argument names.
inline const ast::Function& named_function(const ast::Expression& argument) {
  return *std::get<ast::Name>(argument.node).function;
}

}  // namespace jrjc::lower
