#include "support/file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>
#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <limits>
#include <system_error>
#include <utility>

#include "jrjc/error.h"

namespace jrjc {
namespace {

std::string failure(std::string_view name, std::string_view verb, int code = errno) {
  return fmt::format("{}: cannot {}: {}", name, verb, std::generic_category().message(code));
}

std::filesystem::path folder_of(const std::filesystem::path& path) {
  return std::filesystem::absolute(path).parent_path();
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
    const ssize_t written = write(descriptor_, bytes.data(), bytes.size());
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

std::filesystem::path prepare_to_write(const std::filesystem::path& path) {
  const auto refuse = [&](int code) { return InputError(failure(path.string(), "write", code)); };
  std::error_code error;
  if (!path.has_filename() || std::filesystem::is_directory(path, error)) throw refuse(EISDIR);
  if (access(path.c_str(), W_OK) != 0 && errno != ENOENT) throw refuse(errno);
  if (is_stream(path)) return path;

  std::filesystem::create_directories(folder_of(path), error);
  if (error) throw refuse(error.value());
  std::filesystem::path resolved = std::filesystem::weakly_canonical(std::filesystem::absolute(path), error);
  if (error) throw refuse(error.value());
  try {
    File::scratch(resolved.parent_path(), path.string());
  } catch (const RunError& cause) {
    throw InputError(cause.what());
  }
  return resolved;
}

}  // namespace jrjc
