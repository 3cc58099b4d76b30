#pragma once

#include <filesystem>

#include "runtime/summary/summarize.h"

namespace jrjc::report {

/// Returns `path` resolved. Throws InputError if no page could be written there, or if a file that is no
/// page is.
std::filesystem::path prepare_destination(const std::filesystem::path& path);

/// Writes the page whole, then renames it to `destination`. Throws RunError.
void write_page(const RunRecord& record, const RunSummary& summary, Tallies tallies,
                const std::filesystem::path& destination);

}  // namespace jrjc::report
