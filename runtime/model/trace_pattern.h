#pragma once

#include "runtime/model/machine.h"
#include "runtime/model/sparse_hessian.h"

namespace jrjc {

/// `SecondDerivatives::hessian_pattern`, by running the code of `autodiff::make_dependence_trace`.
std::optional<SparsityPattern> trace_pattern(Machine& machine, Machine::Routine& trace,
                                             std::span<const double> point, std::size_t most_entries);

}  // namespace jrjc
