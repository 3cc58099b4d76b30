#pragma once

#include "compiler/audit/findings.h"
#include "runtime/priors/subject.h"

namespace jrjc::priors {

/// The integral of a prior that was compiled with its value and gradient: by quadrature if its coordinates
/// are independent, and otherwise as an evidence is. `stream` keeps the errors of different priors
/// independent.
audit::Measurement measure_mass(const Subject& subject, const Model& prior, bool has_restrictions,
                                std::uint64_t stream);

/// The share of a prior's draws that pass the checks, which are a program of the same coordinates. It fails
/// where too few do.
audit::Measurement measure_share(const Subject& subject, const Model& prior, const Model& checks,
                                 std::uint64_t stream);

/// Whether a program that has only checks rejects any of many random points. With `rest`, only those count
/// at which that density is positive.
bool ever_rejects(Evaluator& checks, Evaluator* rest = nullptr);

}  // namespace jrjc::priors
