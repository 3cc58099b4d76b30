#pragma once

#include <span>
#include <string>

#include "runtime/model/model.h"

namespace jrjc {

/// Looks along each coordinate from `point` for an edge of the support that the density reaches without
/// having faded. Returns a sentence with its line and the bound to declare, or nothing.
std::string explain_wall(Evaluator& evaluator, std::span<const double> point);

}  // namespace jrjc
