#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include "jrjc/sample.h"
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

struct DrawsFile {
  DrawFormat format;
  RunRecord record;
};

/// What the start of a file of draws that jrjc wrote says, and nothing for any other file.
std::optional<DrawsFile> peek_draws(const std::filesystem::path& path);

/// Those of `tallies` that have draws.
std::vector<const ChainTally*> with_draws(std::span<const ChainTally> tallies);

}  // namespace jrjc
