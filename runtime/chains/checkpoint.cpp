#include "runtime/chains/checkpoint.h"

#include <fmt/format.h>
#include <zlib.h>
#include <algorithm>
#include <cstring>
#include <map>

#include "jrjc/error.h"
#include "support/file.h"

namespace jrjc {
namespace {

namespace fs = std::filesystem;

// A file is this, the version, the state, and the CRC-32 of all that.
constexpr std::string_view magic = "jrjc checkpoint\n";
constexpr std::size_t word = sizeof(std::uint32_t);

fs::path staged_checkpoint_path(const fs::path& prefix, int chain) {
  return checkpoint_path(prefix, chain) += ".new";
}

fs::path real_folder_of(const fs::path& path) {
  return fs::weakly_canonical(fs::absolute(path).parent_path());
}

Checkpoint read_checkpoint(const fs::path& path) {
  Checkpoint checkpoint = decode_checkpoint(read_whole_file(path), path.string());
  for (std::string& output : checkpoint.segment.outputs) {
    output = (real_folder_of(path) / output).lexically_normal().string();
  }
  return checkpoint;
}

bool same_commit(const SegmentState& first, const SegmentState& second) {
  return first.tag == second.tag && first.serial == second.serial;
}

}  // namespace

void SegmentState::transfer(Archive& archive) {
  archive(run_id, seed, warmup, fingerprints, platform, revision, first_chain, chains, tag, serial, format,
          outputs, published);
  archive.require(warmup >= 0 && warmup <= most_iterations && first_chain >= 1 &&
                  first_chain <= highest_chain_number && chains >= 1 && chains <= most_chains &&
                  format <= DrawFormat::Wide);
  archive.require(!tag.empty() && tag.find_first_not_of("0123456789abcdef") == std::string::npos);
}

void ChainState::transfer(Archive& archive) {
  archive(number, earlier_draws, draws, planned_draws, spool_bytes, spool_checksum, sampling_position,
          generating_position, iterations, first_failed_draw, sampler);
  archive.require(earlier_draws >= 0 && earlier_draws <= draws && earlier_draws <= planned_draws &&
                  std::max(draws, planned_draws) <= 100 * most_iterations &&
                  std::abs(iterations) <= most_iterations);
}

std::uint32_t extend_checksum(std::uint32_t earlier, std::string_view bytes) {
  if (bytes.empty()) return earlier;
  return static_cast<std::uint32_t>(
      crc32_z(earlier, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

std::string encode_checkpoint(Checkpoint checkpoint) {
  Archive content;
  std::uint32_t version = checkpoint_format_version;
  content(version, checkpoint.segment, checkpoint.chain, checkpoint.segment.published_draws,
          checkpoint.segment.predates_divisors);
  Archive trailer;
  std::uint32_t checksum = extend_checksum(extend_checksum(0, magic), content.bytes());
  trailer(checksum);
  return std::string(magic) + content.bytes() + trailer.bytes();
}

Checkpoint decode_checkpoint(std::string_view bytes, const std::string& origin) {
  if (!bytes.starts_with(magic.substr(0, bytes.size())))
    throw InputError(origin + ": not a checkpoint of jrjc");
  std::uint32_t checksum = 0;
  const bool long_enough = bytes.size() >= magic.size() + 2 * word;
  if (long_enough) {
    std::memcpy(&checksum, &bytes[bytes.size() - word], word);
    bytes.remove_suffix(word);
  }
  if (!long_enough || checksum != extend_checksum(0, bytes)) {
    throw InputError(origin +
                     ": the checkpoint is damaged: it has been cut or altered, and fails its checksum");
  }
  try {
    Archive content(bytes.substr(magic.size()));
    std::uint32_t version = 0;
    content(version);
    if (version < 1 || version > checkpoint_format_version) {
      throw InputError(fmt::format("the checkpoint is of format {}, and this jrjc reads formats 1 to {}",
                                   version, checkpoint_format_version));
    }
    Checkpoint checkpoint;
    content(checkpoint.segment, checkpoint.chain);
    checkpoint.segment.predates_divisors = version == 1;
    if (version >= 2) content(checkpoint.segment.published_draws, checkpoint.segment.predates_divisors);
    content.require(content.exhausted() && checkpoint.segment.published_draws >= 0);
    return checkpoint;
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", origin, error.what()));
  }
}

fs::path checkpoint_path(const fs::path& prefix, int chain) {
  return fmt::format("{}.chain-{}.rjckpt", prefix.string(), chain);
}

fs::path spool_path(const fs::path& prefix, int chain, const std::string& tag) {
  return fmt::format("{}.chain-{}.{}.rjdraws", prefix.string(), chain, tag);
}

fs::path staged_draws_path(const fs::path& output, const std::string& tag) {
  return fmt::format("{}.{}.tmp", output.string(), tag);
}

std::optional<Checkpoint> peek_checkpoint(const fs::path& path) {
  if (std::error_code ignored; !fs::is_regular_file(path, ignored)) return std::nullopt;
  try {
    return read_checkpoint(path);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

void commit_checkpoints(const fs::path& prefix, SegmentState segment, std::span<const ChainState> chains) {
  const fs::path leader = checkpoint_path(prefix, segment.first_chain);
  for (std::string& output : segment.outputs) {
    output = fs::path(output).lexically_proximate(real_folder_of(leader)).string();
  }
  try {
    for (const ChainState& chain : chains) {
      File file = File::create(staged_checkpoint_path(prefix, chain.number),
                               checkpoint_path(prefix, chain.number).string());
      file.append(encode_checkpoint({segment, chain}));
      file.sync();
    }
    sync_entry(leader);
    replace_file(staged_checkpoint_path(prefix, segment.first_chain), leader);
  } catch (const RunError&) {
    for (const ChainState& chain : chains) discard(staged_checkpoint_path(prefix, chain.number));
    throw;
  }
}

void rename_checkpoints(const fs::path& prefix, const SegmentState& segment) {
  for (int chain = segment.first_chain + 1; chain < segment.first_chain + segment.chains; ++chain) {
    replace_file(staged_checkpoint_path(prefix, chain), checkpoint_path(prefix, chain));
  }
}

void finish_commit(const fs::path& prefix, int first_chain) {
  const std::optional<Checkpoint> leader = peek_checkpoint(checkpoint_path(prefix, first_chain));
  if (!leader) return;
  const SegmentState& segment = leader->segment;
  if (is_locked(spool_path(prefix, first_chain, segment.tag))) {
    throw InputError(shown(checkpoint_path(prefix, first_chain)) +
                     ": another jrjc is still running with these checkpoints; stop it or wait for it");
  }
  if (segment.first_chain != first_chain) return;
  for (int chain = first_chain + 1; chain < first_chain + segment.chains; ++chain) {
    const std::optional<Checkpoint> staged = peek_checkpoint(staged_checkpoint_path(prefix, chain));
    if (staged && same_commit(staged->segment, segment)) {
      replace_file(staged_checkpoint_path(prefix, chain), checkpoint_path(prefix, chain));
    }
  }
  if (!segment.published) return;
  for (const std::string& output : segment.outputs) {
    const fs::path staged = staged_draws_path(output, segment.tag);
    if (std::error_code ignored; fs::exists(staged, ignored)) replace_file(staged, output);
  }
  if (segment.published_draws > 0) return;
  for (int chain = first_chain; chain < first_chain + segment.chains; ++chain) {
    discard(spool_path(prefix, chain, segment.tag));
  }
}

void remove_other_spools(const fs::path& prefix, const SegmentState& segment) {
  // By the name without its tag and extension.
  std::map<fs::path, fs::path> own;
  for (int chain = segment.first_chain; chain < segment.first_chain + segment.chains; ++chain) {
    const fs::path name = spool_path(prefix, chain, segment.tag).filename();
    own.emplace(name.stem().stem(), name);
  }
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(real_folder_of(checkpoint_path(prefix, 1)), ignored)) {
    const fs::path name = entry.path().filename();
    const auto found = own.find(name.stem().stem());
    if (found != own.end() && name != found->second && name.extension() == found->second.extension())
      discard(entry.path());
  }
}

void remove_checkpoints(const fs::path& prefix, const SegmentState& segment) {
  for (int chain = segment.first_chain; chain < segment.first_chain + segment.chains; ++chain) {
    discard(checkpoint_path(prefix, chain));
    discard(staged_checkpoint_path(prefix, chain));
  }
  remove_other_spools(prefix, segment);
}

std::vector<Checkpoint> read_checkpoints(const fs::path& prefix, int first_chain, std::optional<int> chains) {
  std::vector<Checkpoint> saved;
  for (int number = first_chain; number < first_chain + chains.value_or(1); ++number) {
    finish_commit(prefix, number);
    const std::string path = shown(checkpoint_path(prefix, number));
    const Checkpoint& checkpoint = saved.emplace_back(read_checkpoint(path));
    const SegmentState& segment = checkpoint.segment;
    if (checkpoint.chain.number != number) {
      throw InputError(
          fmt::format("{}: this is the checkpoint of chain {}: the files have been swapped or renamed", path,
                      checkpoint.chain.number));
    }
    if (segment.run_id != saved.front().segment.run_id) {
      throw InputError(fmt::format("{}: not from the same run as {}", path,
                                   checkpoint_path(prefix, first_chain).string()));
    }
    if (!chains) chains = segment.chains;
    if (segment.first_chain < first_chain || segment.first_chain > number ||
        segment.first_chain + segment.chains > first_chain + *chains) {
      throw InputError(
          fmt::format("{}: saved with --first-chain {} --chains {}; resume all of those chains together",
                      path, segment.first_chain, segment.chains));
    }
    const auto in_step = [&](const Checkpoint& earlier) {
      const bool claims_it = earlier.segment.first_chain + earlier.segment.chains > number;
      return (!claims_it && earlier.chain.number < segment.first_chain) ||
             same_commit(earlier.segment, segment);
    };
    if (!std::ranges::all_of(saved, in_step)) {
      throw InputError(path + ": out of step: the other chains' checkpoints were saved at another time");
    }
  }
  return saved;
}

}  // namespace jrjc
