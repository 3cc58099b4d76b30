#pragma once

#include <filesystem>

#include "runtime/summary/summarize.h"

namespace jrjc::report {

/// Throws InputError if `path` holds anything but a page that jrjc wrote.
void check_replaceable(const std::filesystem::path& path);

/// Writes the page whole, then renames it to `destination`. The page has the day on which `saved_draws` was
/// written, or else today's. Without tallies, it is about evidences alone. Throws RunError.
void write_page(const RunRecord& record, const RunSummary& summary, Tallies tallies,
                const std::filesystem::path& destination, const std::filesystem::path& saved_draws = {});

}  // namespace jrjc::report
