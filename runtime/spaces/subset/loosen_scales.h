#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "runtime/spaces/subset/expansion_fit.h"

namespace jrjc::family {

/// `origin` with a wider prior for the slots, if any of the `shared` coordinates is a scale of that prior and
/// not of the noise. A scale that suits small effects would hide the large ones that cancel each other.
std::optional<ExpansionOrigin> loosen_scales(const SubsetFamily& family, const ExpansionOrigin& origin,
                                             std::span<const std::size_t> shared);

}  // namespace jrjc::family
