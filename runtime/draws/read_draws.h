#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include "runtime/draws/record.h"
#include "runtime/draws/tally.h"

namespace jrjc {

struct SavedRun {
  /// Each chain's record covers all of its segments.
  RunRecord record;
  /// One for each chain of the record.
  std::vector<ChainTally> tallies;
};

/// Reads and joins tidy or Stan CSV files, also those that JDistlib and CmdStan wrote. Throws InputError if
/// they are damaged, overlap, leave a gap, or come from different runs.
SavedRun read_draws(std::span<const std::filesystem::path> paths);

/// The record of a file of draws that jrjc wrote, and nothing for any other file.
std::optional<RunRecord> peek_record(const std::filesystem::path& path);

/// Those of `tallies` that have draws.
std::vector<const ChainTally*> with_draws(std::span<const ChainTally> tallies);

}  // namespace jrjc
