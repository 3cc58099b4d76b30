#pragma once

#include <cstdint>
#include <optional>

#include "runtime/approx/mixture.h"
#include "runtime/kernels/state.h"
#include "runtime/model/density.h"

namespace jrjc {

/// A start from which a chain might reach a mode other than the `known` one. Successive values of `turn` go
/// through the places where such modes are: near where Stan would start, ever further out, at the mirror
/// image (signs that the data do not identify), with coordinates exchanged (labels), and at zero (spikes).
/// Empty if the density keeps rejecting.
std::optional<State> scouting_start(Density& density, Mixture& known, std::int64_t turn, bool with_gradient,
                                    Random& random);

}  // namespace jrjc
