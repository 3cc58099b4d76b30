#include "compiler/jit/code_cache.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/raw_ostream.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "support/digest.h"

namespace jrjc::jit {
namespace {

namespace fs = llvm::sys::fs;

/// Each new entry looks at all the others, which this keeps to a few milliseconds.
constexpr std::size_t most_entries = 1000;

/// An entry is a line with this, then the object.
std::string seal(const std::string& key, std::string_view object) {
  return Digest().add(key).add(object).text();
}

}  // namespace

CodeCache::CodeCache(std::filesystem::path folder, std::uint64_t most_bytes)
    : folder_(std::move(folder)), most_bytes_(most_bytes) {
  fs::file_status status;
  is_private_ = !fs::create_directories(folder_.string(), true, fs::owner_all) &&
                !fs::status(folder_.string(), status) && status.getUser() == geteuid() &&
                (status.permissions() & (fs::group_all | fs::others_all)) == 0;
}

std::optional<CodeCache> CodeCache::of_user() {
  // The XDG Base Directory Specification has an empty or relative path ignored.
  const char* variable = std::getenv("XDG_CACHE_HOME");
  std::filesystem::path folder = variable != nullptr ? variable : "";
  if (llvm::SmallString<0> home; !folder.is_absolute() && llvm::sys::path::home_directory(home))
    folder = std::filesystem::path(home.c_str()) / ".cache";
  if (!folder.is_absolute()) return std::nullopt;
  return CodeCache(folder / "jrjc" / "code");
}

std::string CodeCache::path_of(const std::string& key) const { return (folder_ / key).string(); }

std::optional<std::string> CodeCache::find(const std::string& key) const {
  if (!is_private_) return std::nullopt;
  const auto file = llvm::MemoryBuffer::getFile(path_of(key), false, false, true);
  if (!file) return std::nullopt;
  const auto [stored_seal, object] = (*file)->getBuffer().split('\n');
  if (stored_seal != seal(key, object)) return std::nullopt;
  std::error_code ignored;
  std::filesystem::last_write_time(path_of(key), std::filesystem::file_time_type::clock::now(), ignored);
  return object.str();
}

void CodeCache::keep(const std::string& key, const std::string& object) const {
  if (!is_private_) return;
  // LLVM's own temporary files would install signal handlers in the host.
  int descriptor = -1;
  llvm::SmallString<0> staged;
  if (fs::createUniqueFile(path_of(key) + "-%%%%%%%%", descriptor, staged, fs::OF_None,
                           fs::owner_read | fs::owner_write))
    return;
  llvm::raw_fd_ostream stream(descriptor, true);
  stream << seal(key, object) << '\n' << object;
  stream.close();
  if (stream.has_error() || fs::rename(staged, path_of(key))) std::ignore = fs::remove(staged);
  stream.clear_error();
  prune();
}

void CodeCache::prune() const {
  struct Entry {
    std::filesystem::file_time_type used;
    std::uintmax_t bytes;
    std::filesystem::path path;
  };
  std::vector<Entry> entries;
  std::error_code ignored;
  for (std::filesystem::directory_iterator file(folder_, ignored), end; file != end;
       file.increment(ignored)) {
    const std::uintmax_t bytes = file->file_size(ignored);
    if (!ignored) entries.push_back({file->last_write_time(ignored), bytes, file->path()});
  }
  std::ranges::sort(entries, std::greater(), &Entry::used);
  std::uintmax_t bytes = 0;
  for (std::size_t kept = 0; kept < entries.size(); ++kept) {
    bytes += entries[kept].bytes;
    if (bytes > most_bytes_ || kept >= most_entries) std::filesystem::remove(entries[kept].path, ignored);
  }
}

}  // namespace jrjc::jit
