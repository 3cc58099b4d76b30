#pragma once

#include <filesystem>
#include <span>

#include "jrjc/export.h"
#include "jrjc/sample.h"

namespace jrjc {

/// Writes one self-contained HTML page of plots about the files of `draws`, which are joined as by
/// `summarize_files`, and returns their summary. `SampleOptions::report` does the same for a run.
/// Only an earlier page of jrjc is replaced, unless `force` is set.
/// Throws InputError for bad draws or a `page` that cannot be written to, and RunError for a failed write.
JRJC_API RunSummary write_report(std::span<const std::filesystem::path> draws,
                                 const std::filesystem::path& page, bool force = false);
/// The same, with the `report`, `force` and `reference` of `options`.
JRJC_API RunSummary write_report(std::span<const std::filesystem::path> draws, const SampleOptions& options);

}  // namespace jrjc
