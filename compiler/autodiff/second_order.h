#pragma once

// Second derivatives, as forward mode over a function `(gradient, point)` that `add_gradient` made and that
// still has its partials. Each of these rewrites that function. It returns false, and leaves the function
// unusable, if that calls something for which there is no rule.

#include "compiler/ir/ir.h"

namespace jrjc::autodiff {

/// To `(product, gradient, point, direction)`, which also adds the Hessian times the direction to the
/// product. Recursion has no rule, nor has any native function of containers but the product of matrices.
bool make_hessian_product(ir::Module& module, ir::Function& function);

/// To `(unions, sets, gradient, point, singletons)`, which records on which coordinates each partial
/// derivative depends, along the branches that the point takes. Recursion has no rule.
///
/// A set of coordinates is a whole number, and zero is the empty one. `sets` starts empty. Entry 0 of
/// `unions` is the number of the last set, and entry 1 the greatest number that there is room for. Entries
/// 2s and 2s + 1 receive the two sets of which set s is the union. The count goes on when the room runs out.
bool make_dependence_trace(ir::Module& module, ir::Function& function);

}  // namespace jrjc::autodiff
