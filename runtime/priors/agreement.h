#pragma once

#include <vector>

#include "runtime/priors/audit.h"
#include "runtime/priors/findings.h"

namespace jrjc::priors {

/// Puts the models on one footing: the same observations, and the same unknown factors. Throws a located
/// InputError if there is none. It leaves the listing empty, and completes each model's rows.
Audit reconcile(std::vector<ModelFindings>& models);

}  // namespace jrjc::priors
