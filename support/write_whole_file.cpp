#include "support/write_whole_file.h"

#include <fmt/format.h>
#include <unistd.h>

#include "jrjc/error.h"
#include "support/file.h"

namespace jrjc {

void write_whole_file(const std::filesystem::path& path, std::string_view content) {
  if (is_stream(path)) return File::create(path, path.string()).append(content);
  const std::filesystem::path staged = fmt::format("{}.{}.partial", path.string(), getpid());
  try {
    File file = File::create(staged, path.string());
    file.append(content);
    file.sync();
    replace_file(staged, path);
  } catch (const RunError&) {
    discard(staged);
    throw;
  }
}

}  // namespace jrjc
