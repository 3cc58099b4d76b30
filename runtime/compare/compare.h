#pragma once

#include <filesystem>
#include <span>

#include "runtime/compare/evidence_file.h"

namespace jrjc {

/// Each file gets a share of the prior in proportion to its number of models. Where names collide, the files'
/// stems tell them apart. Throws InputError as `compare` does.
EvidenceFile join_evidence_files(std::span<const std::filesystem::path> paths);

/// The Bayes factors, the probabilities and the warnings.
RunSummary summarize_evidence_file(const EvidenceFile& file);

}  // namespace jrjc
