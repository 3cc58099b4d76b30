#pragma once

#include "compiler/lower/lower.h"
#include "compiler/maps/check_map.h"

namespace jrjc::maps {

/// The functions of a direction, in the places that the pipeline knows. A state holds its slots one after
/// another, each with its first index varying fastest. `sizes` holds the shape of each of the source's slots,
/// and then of the destination's.
///
/// - `Entry::Density` is the map, `(result, state, sizes)`. So `Entry::Gradient` will be its pullback,
///   `(result's adjoint, state's adjoint, result, state, sizes)`, which leaves zeros in the first.
/// - `Entry::Draw` is `(state, log density, sizes, whether to generate)`. It may overwrite the draws of the
///   state, and gives their log density.
///
/// The last of the output variables are the draws, with their sizes.
LoweredProgram lower_map(const CheckedMap& map, const LoweringRequest& request);

}  // namespace jrjc::maps
