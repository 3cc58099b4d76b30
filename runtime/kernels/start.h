#pragma once

#include <functional>
#include <span>

#include "runtime/kernels/state.h"
#include "runtime/model/density.h"
#include "support/random.h"

namespace jrjc {

/// Evaluates the density at the state's point, and returns whether a chain can start there.
bool evaluate_start(Density& density, bool with_gradient, State& state);

/// Finds a point where the log density is finite, and the gradient too if `with_gradient`: the highest of a
/// few, since a chain may never leave one where a recurrence explodes. Coordinates are drawn from (-2, 2), as
/// in Stan, and from narrower and wider ranges if that keeps failing. `impose`, if given, overwrites those
/// that the user chose. Throws InputError, with the model's commonest reason for rejecting, if there is no
/// such point.
State find_start(Density& density, Random& random, bool with_gradient,
                 const std::function<void(std::span<double>)>& impose = {});

}  // namespace jrjc
