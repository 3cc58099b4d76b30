#pragma once

#include <memory>

#include "compiler/check/check.h"

namespace jrjc {

/// A program with the same density in which each addend of the target is a statement of its own. Sums are
/// split, the user's densities and `_lp` functions are expanded, and what a variable such as `lprior`
/// collects goes straight to the target. It rounds differently, so it is for analysis: chains run the
/// original.
std::shared_ptr<const CheckedProgram> normal_form(const std::shared_ptr<const CheckedProgram>& program);

}  // namespace jrjc
