#pragma once

#include "compiler/ir/ir.h"

namespace jrjc::autodiff {

/// Adds the function `(gradient, point)`, which does what `density` does and adds the derivatives of its
/// terms to the gradient. Returns its index. Functions for the derivatives of its callees are added too.
///
/// A function `(outputs, point, ...)` gives `(outputs' adjoints, gradient, outputs, point, ...)`, which also
/// pulls those adjoints back to the gradient.
std::size_t add_gradient(ir::Module& module, std::size_t density);

/// Adds the pullback of a solver's callback, and returns its index.
std::size_t add_pullback(ir::Module& module, std::size_t callback);

}  // namespace jrjc::autodiff
