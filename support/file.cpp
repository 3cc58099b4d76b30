#include "support/file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>
#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <limits>
#include <system_error>
#include <utility>

#include "jrjc/error.h"
#include "support/digest.h"

namespace jrjc {
namespace {

std::string failure(std::string_view name, std::string_view verb, int code = errno) {
  return fmt::format("{}: cannot {}: {}", name, verb, std::generic_category().message(code));
}

std::filesystem::path folder_of(const std::filesystem::path& path) {
  return std::filesystem::absolute(path).parent_path();
}

/// `write`, without the signals that would end a host which has not set them aside.
ssize_t write_quietly(int descriptor, std::string_view bytes) {
  sigset_t raised;
  sigset_t earlier;
  sigemptyset(&raised);
  for (const int signal : {SIGPIPE, SIGXFSZ}) sigaddset(&raised, signal);
  pthread_sigmask(SIG_BLOCK, &raised, &earlier);
  const ssize_t written = write(descriptor, bytes.data(), bytes.size());
  const int code = errno;
  // A pipe that closes during a write raises the signal too.
  if (const timespec at_once{}; written != std::ssize(bytes)) sigtimedwait(&raised, nullptr, &at_once);
  pthread_sigmask(SIG_SETMASK, &earlier, nullptr);
  errno = code;
  return written;
}

}  // namespace

File File::open(const std::filesystem::path& path) {
  if (std::error_code ignored; std::filesystem::is_directory(path, ignored)) {
    throw InputError(failure(path.string(), "read", EISDIR));
  }
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) throw InputError(failure(path.string(), "read"));
  return {descriptor, path.string()};
}

File File::create(const std::filesystem::path& path, std::string name) {
  const int access = is_stream(path) ? O_WRONLY : O_RDWR | O_CREAT | O_TRUNC;
  const int descriptor = ::open(path.c_str(), access | O_CLOEXEC, 0666);
  if (descriptor < 0) throw RunError(failure(name, "write"));
  return {descriptor, std::move(name)};
}

File File::scratch(const std::filesystem::path& folder, std::string name) {
  std::string path = (folder / ".jrjc-XXXXXX").string();
  const int descriptor = mkostemp(path.data(), O_CLOEXEC);
  if (descriptor < 0) throw RunError(failure(name, "write"));
  unlink(path.c_str());
  return {descriptor, std::move(name)};
}

File::File(File&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)),
      name_(std::move(other.name_)),
      appended_(other.appended_) {}

File& File::operator=(File&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  name_ = std::move(other.name_);
  appended_ = other.appended_;
  return *this;
}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

void File::append(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write_quietly(descriptor_, bytes);
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) throw RunError(failure(name_, "write"));
    bytes.remove_prefix(static_cast<std::size_t>(written));
    appended_ += static_cast<std::uint64_t>(written);
  }
}

void File::sync() const {
  // EINVAL: a device or a pipe, which has nothing to make durable.
  if (fdatasync(descriptor_) != 0 && errno != EINVAL) throw RunError(failure(name_, "write"));
}

void File::lock() const { flock(descriptor_, LOCK_EX | LOCK_NB); }

void File::read(std::uint64_t limit, const std::function<void(std::string_view)>& consume) const {
  read_while(limit, [&](std::string_view piece) {
    consume(piece);
    return true;
  });
}

bool File::read_while(std::uint64_t limit, const std::function<bool(std::string_view)>& consume) const {
  std::string piece(std::min<std::uint64_t>(limit, 1 << 18), '\0');
  const bool seekable = lseek(descriptor_, 0, SEEK_CUR) >= 0;
  for (std::uint64_t offset = 0; offset < limit;) {
    const std::size_t wanted = std::min<std::uint64_t>(piece.size(), limit - offset);
    std::size_t filled = 0;
    while (filled < wanted) {
      const ssize_t count =
          seekable ? pread(descriptor_, &piece[filled], wanted - filled, static_cast<off_t>(offset + filled))
                   : ::read(descriptor_, &piece[filled], wanted - filled);
      if (count == 0) break;
      if (count < 0 && errno != EINTR) throw RunError(failure(name_, "read"));
      filled += static_cast<std::size_t>(std::max<ssize_t>(count, 0));
    }
    if (!consume({piece.data(), filled})) return false;
    if (filled < wanted) break;
    offset += filled;
  }
  return true;
}

void File::read_at(std::uint64_t offset, std::span<char> bytes) const {
  const ssize_t count = pread(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
  if (count != std::ssize(bytes)) throw RunError(failure(name_, "read", count < 0 ? errno : EIO));
}

FileClaims::~FileClaims() {
  // Closing is not enough where the host has forked.
  struct flock all = {.l_type = F_UNLCK, .l_whence = SEEK_SET};
  for (const auto& [path, folder] : folders_) fcntl(folder.descriptor_, F_OFD_SETLK, &all);
}

void FileClaims::add(const std::filesystem::path& path) {
  if (is_stream(path)) return;
  auto folder = folders_.find(path.parent_path());
  if (folder == folders_.end()) {
    const int descriptor = ::open(path.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0) return;
    folder = folders_.emplace(path.parent_path(), File(descriptor, "")).first;
  }
  // A claim is a lock on one byte of the folder, at a digest of the name. A folder takes only shared locks,
  // so each claimant first takes its own and then looks for another's.
  const auto place =
      static_cast<off_t>(std::stoll(sha256(path.filename().string()).substr(0, 15), nullptr, 16));
  struct flock byte = {.l_type = F_RDLCK, .l_whence = SEEK_SET, .l_start = place, .l_len = 1};
  fcntl(folder->second.descriptor_, F_OFD_SETLK, &byte);
  byte.l_type = F_WRLCK;
  if (fcntl(folder->second.descriptor_, F_OFD_GETLK, &byte) == 0 && byte.l_type != F_UNLCK) {
    throw InputError(
        shown(path) +
        ": another jrjc is still running, and writes this file; wait for it, or choose another name");
  }
}

std::string read_whole_file(const std::filesystem::path& path) {
  std::string bytes;
  File::open(path).read(std::numeric_limits<std::uint64_t>::max(),
                        [&](std::string_view piece) { bytes += piece; });
  return bytes;
}

void replace_file(const std::filesystem::path& from, const std::filesystem::path& to) {
  if (rename(from.c_str(), to.c_str()) != 0) throw RunError(failure(to.string(), "write"));
  sync_entry(to);
}

void discard(const std::filesystem::path& path) {
  if (!is_stream(path)) unlink(path.c_str());
}

void sync_entry(const std::filesystem::path& path) {
  if (const int folder = ::open(folder_of(path).c_str(), O_RDONLY | O_CLOEXEC); folder >= 0) {
    fsync(folder);
    close(folder);
  }
}

bool is_locked(const std::filesystem::path& path) {
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return false;
  const bool locked = flock(descriptor, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  close(descriptor);
  return locked;
}

bool is_stream(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::is_other(path, ignored);
}

bool holds_data(const std::filesystem::path& path) {
  std::error_code error;
  return std::filesystem::file_size(path, error) > 0 && !error;
}

bool same_file(const std::filesystem::path& first, const std::filesystem::path& second) {
  std::error_code ignored;
  return first == second || std::filesystem::equivalent(first, second, ignored);
}

std::string shown(const std::filesystem::path& path) {
  std::error_code ignored;
  const std::filesystem::path relative = path.lexically_relative(std::filesystem::current_path(ignored));
  return relative.empty() || *relative.begin() == ".." ? path.string() : relative.string();
}

std::filesystem::path resolve_output(const std::filesystem::path& path) {
  const auto refuse = [&](int code) { return InputError(failure(shown(path), "write", code)); };
  std::error_code error;
  if (!path.has_filename() || std::filesystem::is_directory(path, error)) throw refuse(EISDIR);
  if (access(path.c_str(), W_OK) != 0 && errno != ENOENT) throw refuse(errno);
  if (is_stream(path)) return path;

  std::filesystem::path resolved = std::filesystem::weakly_canonical(std::filesystem::absolute(path), error);
  if (error) throw refuse(error.value());
  std::filesystem::path folder = resolved.parent_path();
  while (folder.has_relative_path() && !std::filesystem::exists(folder, error)) folder = folder.parent_path();
  try {
    File::scratch(folder, shown(path));
  } catch (const RunError& cause) {
    throw InputError(cause.what());
  }
  return resolved;
}

void make_folders_above(const std::filesystem::path& path) {
  std::error_code error;
  std::filesystem::create_directories(folder_of(path), error);
  if (error) throw InputError(failure(shown(path), "write", error.value()));
}

void refuse_inputs(const std::filesystem::path& output, std::span<const std::filesystem::path> inputs) {
  for (const std::filesystem::path& input : inputs) {
    if (!is_stream(output) && same_file(output, input))
      throw InputError(shown(input) + ": this output is also an input of the run; choose another name");
  }
}

}  // namespace jrjc
