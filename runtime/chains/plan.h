#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "runtime/chains/checkpoint.h"

namespace jrjc {

/// What a call of `sample` is to do, with every default filled in.
struct Plan {
  SpaceOptions space;
  /// One for each chain if the run is resumed.
  std::vector<Checkpoint> saved;
  SegmentState segment;
  std::vector<ChainState> chains;
  /// The prefix of the checkpoints to write, if any.
  std::filesystem::path checkpoint;
  /// Whether they are only a safeguard that was not asked for, and go once the run is complete.
  bool checkpoint_is_temporary = false;
  /// Where the HTML page goes, if there is one.
  std::filesystem::path report;
};

/// Checks the options and reads the checkpoints, which is all that can be done before the space is loaded.
/// Throws InputError, naming the flag or the file.
Plan begin_plan(const SampleOptions& options, const Callbacks& callbacks);

/// Fills in `segment` and `chains`, which stays empty if a resumed run lacks nothing, and makes the folders
/// for the output. Throws InputError if the checkpoints do not go with `space`, or if an output cannot be
/// written or would replace an input or earlier draws.
void complete_plan(const Space& space, const SampleOptions& options,
                   std::span<const std::filesystem::path> data_files, Plan& plan);

}  // namespace jrjc
