#pragma once

#include "runtime/spaces/subset/expansion.h"

namespace jrjc::family {

/// Measures Expansion::determinant_power, from the density at zero of a candidate beside its closest and its
/// most distant fellow in the core. The shared coordinates are those of `reference`. `probe` is working
/// memory.
double measure_determinant_power(const SubsetFamily& family, const Subset& reference, Subset& probe,
                                 const Expansion& expansion);

}  // namespace jrjc::family
