#pragma once

#include <string>

#include "jrjc/summary.h"

namespace jrjc {

/// Compares a run that had no likelihood with the prior of its models, sizes and candidates, and returns a
/// table of both, each line ended. Throws InputError, with that table, if they differ by more than chance
/// allows or the run is too short to tell.
std::string confirm_prior_recovery(const RunSummary& summary);

}  // namespace jrjc
