#pragma once

// Models compared by their evidences alone, with no jumps. The summaries have no draws: `models` is in the
// order of `evidence_probability`, and `posterior` repeats it.

#include <filesystem>
#include <span>

#include "jrjc/export.h"
#include "jrjc/sample.h"

namespace jrjc {

/// The log evidence of one model, of each listed model, of each size of a count family, or of each member of
/// a subset family with up to six free candidates. `options.chains` is the number of independent runs, and
/// `options.output` an evidence file for `compare`. The options about draws, jumps and checkpoints are not
/// used. Throws InputError, RunError for a failed write, and Interrupted.
JRJC_API RunSummary evidence(const Target& target, const Data& data, const SampleOptions& options = {},
                             const Callbacks& callbacks = {});

/// Joins files that `evidence` wrote. Throws InputError if one is damaged, if a model comes twice, or if the
/// models describe different observations or have flat priors that do not cancel.
JRJC_API RunSummary compare(std::span<const std::filesystem::path> files);

}  // namespace jrjc
