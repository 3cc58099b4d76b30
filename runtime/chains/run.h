#pragma once

#include "runtime/chains/plan.h"

namespace jrjc {

/// Runs the plan's chains, with checkpoints on the way, and writes and summarises their draws.
SampleResult run_segment(const Space& space, const Plan& plan, const Callbacks& callbacks);

}  // namespace jrjc
