#pragma once

#include "runtime/compare/evidence_file.h"
#include "runtime/evidence/integrate.h"
#include "runtime/spaces/space.h"

namespace jrjc {

/// Gives the integral of a model that has none yet. It may have been computed elsewhere.
using IntegralSource =
    std::function<Integral(const ModelEvidence& model, const std::function<Integral()>& integrate)>;

/// Integrates each model of a space that has an `integrand`, with `runs` independent runs. A model's estimate
/// depends on the seed and on the model, but not on which others are there.
EvidenceFile estimate_evidences(const Space& space, const SpaceOptions& options, std::size_t runs,
                                const IntegralSource& source);

}  // namespace jrjc
