#pragma once

#include <span>

#include "runtime/model/density.h"

namespace jrjc {

class CheckedProgram;

/// Whether every function that the host defines for `program` has a pullback.
bool has_all_pullbacks(const CheckedProgram& program);

/// `Density::log_density_gradient` by central differences of the value. The gradient is good enough to shape
/// a proposal, and depends on nothing but the point.
double log_density_differences(Density& density, std::span<const double> point, std::span<double> gradient);

/// `SecondDerivatives::hessian_product` by a central difference of the gradient, which keeps about eight
/// digits.
bool gradient_differences(Density& density, std::span<const double> point, std::span<const double> direction,
                          std::span<double> product);

}  // namespace jrjc
