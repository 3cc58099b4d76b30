#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/file.h"

namespace jrjc {

/// Bytes that are appended and later read back. Beyond `memory` of them, they go to a file with no name.
class Scratch {
 public:
  /// An empty `folder` is the system's temporary one.
  Scratch(std::filesystem::path folder, std::size_t memory) : folder_(std::move(folder)), memory_(memory) {}

  /// Returns the offset at which `bytes` start.
  std::uint64_t append(std::string_view bytes);
  /// What one call of `append` wrote. It may be placed in `buffer`. Threads may read at the same time.
  std::string_view read(std::uint64_t offset, std::size_t size, std::string& buffer) const;

 private:
  [[nodiscard]] std::uint64_t on_disk() const { return file_ ? file_->appended() : 0; }

  std::filesystem::path folder_;
  std::size_t memory_;
  std::optional<File> file_;
  std::string recent_;
};

/// One of the many sequences of records that share a Scratch, in chunks.
class ScratchSeries {
 public:
  void append(Scratch& scratch, std::string_view record) {
    recent_ += record;
    if (recent_.size() >= chunk_bytes) flush(scratch);
  }

  /// Passes on everything in order, as pieces that hold whole records.
  void replay(const Scratch& scratch, const std::function<void(std::string_view)>& consume) const;
  /// One of those pieces, counting from 0. It is empty past the last, and may be placed in `buffer`.
  std::string_view piece(const Scratch& scratch, std::size_t index, std::string& buffer) const;

 private:
  /// Just under a size that a growing string reaches, so that no room is wasted.
  static constexpr std::size_t chunk_bytes = 1904;

  struct Chunk {
    std::uint64_t offset;
    std::size_t size;
  };

  static constexpr std::size_t chunks_in_page = 32;

  void flush(Scratch& scratch);

  /// The list of chunks would grow with a run too, so its full pages go to the Scratch themselves.
  std::vector<std::uint64_t> pages_;
  std::vector<Chunk> chunks_;
  std::string recent_;
};

template <class Record>
std::string_view bytes_of(const Record& record) {
  return {reinterpret_cast<const char*>(&record), sizeof record};
}

/// Removes a record from the front of `bytes`.
template <class Record>
Record take_record(std::string_view& bytes) {
  Record record;
  std::memcpy(&record, bytes.data(), sizeof record);
  bytes.remove_prefix(sizeof record);
  return record;
}

}  // namespace jrjc
