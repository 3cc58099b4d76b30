#pragma once

#include <memory>

#include "compiler/check/check.h"

namespace jrjc {

/// The program with each `log_sum_exp` and `log_mix` of its model replaced by the mean of the components, as
/// in the EM algorithm with equal responsibilities. Its mode is near the narrowest component, however far
/// that is from the others. Null if it has no mixture.
std::shared_ptr<const CheckedProgram> averaged_mixtures(const std::shared_ptr<const CheckedProgram>& program);

}  // namespace jrjc
