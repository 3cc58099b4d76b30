#pragma once

#include <set>

#include "compiler/lower/context.h"

namespace jrjc::lower {

/// The positions at which `point` is read for a value that the user's code compares or rounds.
std::set<Value> stepped_positions(const Context& context, Value point);

}  // namespace jrjc::lower
