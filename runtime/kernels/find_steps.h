#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "runtime/model/density.h"

namespace jrjc {

/// Looks for a discontinuity of the density on the segment from `from` to `to`, by following the change that
/// the gradient does not account for. Returns the coordinates that cross it, of those in which the two points
/// differ: none if the density is continuous there. The edge of the support does not count. Adds the
/// gradients that it computed to `evaluations`.
std::vector<std::size_t> find_steps(Density& density, std::span<const double> from,
                                    std::span<const double> to, std::int64_t& evaluations);

/// Looks on the same segment for a wall: an edge of the support that the density reaches without having
/// faded, as it would have before an overflow. `from` is within the support. Returns the coordinates that
/// cross it.
std::vector<std::size_t> find_wall(Density& density, std::span<const double> from, std::span<const double> to,
                                   std::int64_t& evaluations);

}  // namespace jrjc
