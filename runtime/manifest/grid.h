#pragma once

#include "runtime/manifest/target_spec.h"

namespace jrjc {

/// If the target's family is a grid, replaces it by a model for each combination of its options' values.
void expand_grid(TargetSpec& target);

}  // namespace jrjc
