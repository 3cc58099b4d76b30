#pragma once

// What a run may replace: an empty file, the finished draws or the page of any earlier run, and the
// checkpoints of the same run once it is finished. `--force` adds everything but inputs and the files of a
// live run.

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "runtime/chains/plan.h"

namespace jrjc {

/// The files of draws that `--output` means for the segment, resolved. Throws InputError if one cannot be
/// written.
std::vector<std::string> draw_files(const std::filesystem::path& output, const SegmentState& segment);

/// Throws InputError if something is at `path` that the plan's draws must not replace.
void check_replaceable(const std::filesystem::path& path, const Plan& plan);

/// For a command with no chains: claims `path` unless it is empty, and returns it resolved.
/// `check` refuses what is there, unless the plan has `force`.
std::filesystem::path claim_output(const std::filesystem::path& path,
                                   std::span<const std::filesystem::path> inputs,
                                   void (*check)(const std::filesystem::path&), Plan& plan);

/// Claims every file that the plan writes, and fills in `superseded`. Throws InputError if one is among
/// `inputs` or must not be replaced.
void claim_destinations(std::vector<std::filesystem::path> inputs, Plan& plan);

}  // namespace jrjc
