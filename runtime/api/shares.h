#pragma once

// The stages of a command that is split. A share of `sample` is a chain, as tidy CSV. A share of `evidence`
// is every n-th of the integrals of all models at all values of `vary`, as an evidence file.

#include "jrjc/job.h"
#include "runtime/compare/estimate_evidences.h"

namespace jrjc {

/// Also makes every check that precedes the work.
Outcome plan_shares(const Request& request, const Callbacks& callbacks);
std::string compute_share(const Request& request, const Callbacks& callbacks);
SampleResult join_shares(const Request& request, const Callbacks& callbacks);

/// `evidence`, asking `source` for each integral, always in the same order.
RunSummary evidence_from(const IntegralSource& source, const Target& target, const Data& data,
                         const SampleOptions& options, const Callbacks& callbacks);

}  // namespace jrjc
