#include "support/memory.h"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>
#include <algorithm>
#include <filesystem>
#include <fstream>
#include <locale>
#include <memory>
#include <string>

#include "jrjc/error.h"
#include "support/host_boundary.h"

namespace jrjc {
namespace {

std::uint64_t bytes_in(long pages) {
  return static_cast<std::uint64_t>(pages) * static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
}

/// Its numbers are read alike whatever the host's locale.
std::ifstream open_listing(const std::filesystem::path& path) {
  std::ifstream file;
  file.imbue(std::locale::classic());
  file.open(path);
  return file;
}

std::uint64_t find_limit() {
  // An evaluation may be the first to ask.
  const LibraryScope scope;
  std::uint64_t limit = bytes_in(sysconf(_SC_PHYS_PAGES));
  // A line is `number:controllers:path`. Version 2 of control groups names no controllers.
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool unified = line.starts_with("0::");
    if (!unified && line.find(":memory:") == std::string::npos) continue;
    const std::filesystem::path group = line.substr(line.find(':', line.find(':') + 1) + 1);
    std::filesystem::path folder = unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    for (const std::filesystem::path& step : group) {
      folder /= step.relative_path();
      std::ifstream setting = open_listing(folder / (unified ? "memory.max" : "memory.limit_in_bytes"));
      if (std::uint64_t bytes = 0; setting >> bytes) limit = std::min(limit, bytes);
    }
  }
  return limit;
}

}  // namespace

std::uint64_t memory_limit() {
  static const std::uint64_t limit = find_limit();
  return limit;
}

bool has_spare_memory() {
  long mapped = 0;
  long resident = 0;
  long backed_by_files = 0;
  open_listing("/proc/self/statm") >> mapped >> resident >> backed_by_files;
  return bytes_in(resident - backed_by_files) < memory_limit() / 10 * 9;
}

void require_spare_memory() {
  if (has_spare_memory()) return;
  throw RunError(fmt::format(
      "out of memory: the run has nearly filled the {} MB that it may use. Run fewer chains, or move large "
      "transformed parameters and generated quantities into local blocks",
      memory_limit() / 1'000'000));
}

void prefer_huge_pages(void* block, std::size_t bytes) {
  constexpr std::size_t huge_page = std::size_t{1} << 21;
  if (bytes < 2 * huge_page || std::align(huge_page, huge_page, block, bytes) == nullptr) return;
  madvise(block, bytes / huge_page * huge_page, MADV_HUGEPAGE);
}

}  // namespace jrjc
