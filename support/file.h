#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>

namespace jrjc {

/// An open file, unbuffered. Every failure names it.
class File {
 public:
  /// Throws InputError.
  static File open(const std::filesystem::path& path);
  /// Creates or empties `path`, which messages call `name`. Throws RunError, as the functions below do.
  static File create(const std::filesystem::path& path, std::string name);
  /// A file in `folder` that has no entry there, and so goes with the process however that ends.
  static File scratch(const std::filesystem::path& folder, std::string name);

  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;
  ~File();

  /// A closed pipe or a limit on file size is a failed write, and raises no signal.
  void append(std::string_view bytes);
  /// Returns once what was appended would survive a loss of power.
  void sync() const;
  /// Passes the first `limit` bytes, or all if there are fewer, to `consume` in pieces. Each piece but the
  /// last is a multiple of eight bytes long.
  void read(std::uint64_t limit, const std::function<void(std::string_view)>& consume) const;
  /// The same, until `consume` returns false. Returns whether it never did.
  bool read_while(std::uint64_t limit, const std::function<bool(std::string_view)>& consume) const;

  /// Fills `bytes` from `offset`. Threads may do so at the same time.
  void read_at(std::uint64_t offset, std::span<char> bytes) const;

  /// Marks the file as in use until it is closed, where its file system has locks.
  void lock() const;

  /// The number of bytes appended.
  [[nodiscard]] std::uint64_t appended() const { return appended_; }

 private:
  friend class FileClaims;

  File(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {}

  int descriptor_;
  std::string name_;
  std::uint64_t appended_ = 0;
};

/// The paths that a run is going to write, kept from other runs on this machine while the object or the
/// process lasts. The files need not exist, and nothing is left on disk.
class FileClaims {
 public:
  FileClaims() = default;
  FileClaims(FileClaims&&) = default;
  ~FileClaims();

  /// Throws InputError if another FileClaims has `path`, which is resolved.
  void add(const std::filesystem::path& path);

 private:
  std::map<std::filesystem::path, File> folders_;
};

/// Throws InputError.
std::string read_whole_file(const std::filesystem::path& path);

/// Renames `from` to `to` in one durable step. Throws RunError.
void replace_file(const std::filesystem::path& from, const std::filesystem::path& to);

/// Removes the file, if there is one and it can.
void discard(const std::filesystem::path& path);

/// Makes the entry of `path` in its folder durable, where the file system can.
void sync_entry(const std::filesystem::path& path);

/// Whether `path` exists and some open File has locked it.
bool is_locked(const std::filesystem::path& path);

/// Whether `path` is a device or a pipe, which is written in place and never replaced.
bool is_stream(const std::filesystem::path& path);

/// Whether `path` is an ordinary file that is not empty.
bool holds_data(const std::filesystem::path& path);

bool same_file(const std::filesystem::path& first, const std::filesystem::path& second);

/// For a message: relative to the working directory if it lies within it.
std::string shown(const std::filesystem::path& path);

/// `path` absolute, with links resolved. Throws InputError if no file could be written there, even with the
/// folders above it made.
std::filesystem::path resolve_output(const std::filesystem::path& path);
/// Throws InputError.
void make_folders_above(const std::filesystem::path& path);
/// Throws InputError if `output` is one of `inputs`.
void refuse_inputs(const std::filesystem::path& output, std::span<const std::filesystem::path> inputs);

}  // namespace jrjc
