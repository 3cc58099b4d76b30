#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <vector>

#include "runtime/chains/checkpoint.h"
#include "runtime/draws/stan_csv.h"
#include "runtime/draws/tally.h"
#include "support/file.h"

namespace jrjc {

/// What a call of `sample` is to do, with every default filled in.
struct Plan {
  /// As they were given, but with absolute paths, so that the host may change its working directory.
  SampleOptions options;
  /// False if the plan is only checked. No folder is then made.
  bool writes = true;
  SpaceOptions space;
  /// One for each chain if the run is resumed.
  std::vector<Checkpoint> saved;
  SegmentState segment;
  std::vector<ChainState> chains;
  /// For Stan's format.
  TupleRanks tuple_ranks;
  /// If there is one, it adds to the record of a run that has finished, before that is summarised.
  std::function<void(RunRecord&, std::span<const ChainTally* const>)> analyse;

  /// The prefix of the checkpoints to write, if any.
  std::filesystem::path checkpoint;
  /// Whether they are only a safeguard that was not asked for, and go once the run is complete.
  bool checkpoint_is_temporary = false;
  /// Where the HTML page goes, if there is one.
  std::filesystem::path report;
  /// An earlier run's files that go once this one's are written.
  std::vector<std::filesystem::path> superseded;
  FileClaims claims;
};

/// Checks the options and reads the checkpoints, which is all that can be done before the space is loaded.
/// Throws InputError, naming the flag or the file.
Plan begin_plan(const SampleOptions& options, const Callbacks& callbacks);

/// Fills in `segment` and `chains`, which stays empty if a resumed run lacks nothing, and claims the files to
/// write. Throws InputError if the checkpoints do not go with `space`, or if an output cannot be written or
/// must not be replaced.
void complete_plan(const Space& space, std::span<const std::filesystem::path> data_files, Plan& plan);

}  // namespace jrjc
