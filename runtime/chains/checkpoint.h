#pragma once

// Checkpoints, and how they stay in step with the draws whenever the process dies.
//
// A segment is one process's part of a run. Each chain appends its rows to a spool, and a checkpoint says how
// much of the spool goes with its state. Everything is first written under a staged name and synchronised.
// The rename of the first chain's checkpoint then commits the other chains' checkpoints and, at the end of a
// segment, the files of draws. Whoever next opens the checkpoints finishes the renames that were left.

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/spaces/space.h"

namespace jrjc {

/// Of SegmentState, ChainState, the fingerprints and the rows of a spool. Every later jrjc must read each
/// version that has been released; tests/fixtures holds files of each.
inline constexpr std::uint32_t checkpoint_format_version = 2;

/// Of the bytes in ChainState::sampler. Raise it, and add a folder to tests/fixtures, whenever what a sampler
/// saves or the value of a log density changes. A chain of another revision keeps its draws and warms up
/// again.
inline constexpr std::uint32_t sampler_revision = 2;

/// Limits of a run, far above real use, which keep every count in range.
inline constexpr int most_chains = 4096;
inline constexpr int highest_chain_number = 1'000'000'000;
inline constexpr std::int64_t most_iterations = 1'000'000'000'000;

/// What the chains of a segment have in common.
struct SegmentState {
  std::string run_id;
  std::uint64_t seed = 0;
  std::int64_t warmup = 0;
  std::vector<Fingerprint> fingerprints;
  /// A digest of `platform_identity`.
  std::string platform;
  std::uint32_t revision = sampler_revision;

  int first_chain = 1;
  int chains = 1;
  /// Unique to the segment, and part of the names of its spools and staged draws.
  std::string tag;
  /// Counts the segment's checkpoints.
  std::int64_t serial = 0;

  DrawFormat format = DrawFormat::Tidy;
  /// The absolute paths of the files of draws. A checkpoint's file holds them relative to its folder.
  std::vector<std::string> outputs;
  /// Whether the segment has ended, and those files hold its draws.
  bool published = false;
  /// Unless it is 0, they hold only this many draws of each chain. The spools keep the rest for the next
  /// segment. Since format 2, where it follows the chain's state.
  std::int64_t published_draws = 0;
  /// Whether the run began in format 1, when nothing was divided out of a density. It then stays as written.
  /// Since format 2, after `published_draws`.
  bool predates_divisors = false;

  void transfer(Archive& archive);
};

/// A chain between two iterations.
struct ChainState {
  int number = 1;
  /// The numbers of the last draw before this segment, of the last one made, and of the last one wanted.
  std::int64_t earlier_draws = 0;
  std::int64_t draws = 0;
  std::int64_t planned_draws = 0;
  /// Of the rows of this segment's draws.
  std::uint64_t spool_bytes = 0;
  std::uint32_t spool_checksum = 0;
  /// The positions of the sampler's random stream and that of generated quantities.
  std::uint64_t sampling_position = 0;
  std::uint64_t generating_position = 0;
  /// From the last kept draw to the sampler's state. Negative if that state is older, and has to catch up.
  std::int64_t iterations = 0;
  /// Why generated quantities were first rejected, if they have been.
  std::string first_failed_draw;
  /// What Sampler::transfer saved. Empty if warm-up is yet to start.
  std::string sampler;

  void transfer(Archive& archive);
};

struct Checkpoint {
  SegmentState segment;
  ChainState chain;

  /// The number of the last draw that a file of draws holds. Later ones are in the spool.
  [[nodiscard]] std::int64_t last_written_draw() const {
    if (!segment.published) return chain.earlier_draws;
    return segment.published_draws == 0
               ? chain.draws
               : std::min(chain.draws, chain.earlier_draws + segment.published_draws);
  }
  [[nodiscard]] bool has_unwritten_draws() const { return chain.draws > last_written_draw(); }
};

/// The CRC-32 of some bytes whose CRC-32 is `earlier`, followed by `bytes`.
std::uint32_t extend_checksum(std::uint32_t earlier, std::string_view bytes);

std::string encode_checkpoint(Checkpoint checkpoint);
/// Throws InputError, starting with `origin`, if the bytes are cut, altered or of another version.
Checkpoint decode_checkpoint(std::string_view bytes, const std::string& origin);

std::filesystem::path checkpoint_path(const std::filesystem::path& prefix, int chain);
std::filesystem::path spool_path(const std::filesystem::path& prefix, int chain, const std::string& tag);
std::filesystem::path staged_draws_path(const std::filesystem::path& output, const std::string& tag);

/// Nothing if the file is missing or not a sound checkpoint.
std::optional<Checkpoint> peek_checkpoint(const std::filesystem::path& path);

/// Stages the checkpoints of all the segment's chains, and commits them. Throws RunError if it has not.
void commit_checkpoints(const std::filesystem::path& prefix, SegmentState segment,
                        std::span<const ChainState> chains);
/// Gives the committed checkpoints after the first their names. Throws RunError.
void rename_checkpoints(const std::filesystem::path& prefix, const SegmentState& segment);

/// Finishes what a dead process left of the commit that `first_chain` leads, if there is such a checkpoint.
/// Throws InputError if that process is alive.
void finish_commit(const std::filesystem::path& prefix, int first_chain);

/// Removes the spools that other segments left for this one's chains. No checkpoint may need them any more.
void remove_other_spools(const std::filesystem::path& prefix, const SegmentState& segment);
/// Removes those, and the checkpoints of the segment's chains.
void remove_checkpoints(const std::filesystem::path& prefix, const SegmentState& segment);

/// Reads `chains` checkpoints, or as many as were written together with the first. Throws InputError if one
/// is missing, damaged, swapped, out of step or from another run.
std::vector<Checkpoint> read_checkpoints(const std::filesystem::path& prefix, int first_chain,
                                         std::optional<int> chains);

}  // namespace jrjc
