#include "support/write_whole_file.h"

#include <fmt/format.h>
#include <unistd.h>

#include "jrjc/error.h"
#include "support/file.h"

namespace jrjc {

void write_whole_file(const std::filesystem::path& path, std::string_view content) {
  write_whole_file(path, [&](File& file) { file.append(content); });
}

void write_whole_file(const std::filesystem::path& path, const std::function<void(File&)>& write) {
  if (is_stream(path)) {
    File stream = File::create(path, path.string());
    return write(stream);
  }
  const std::filesystem::path staged = fmt::format("{}.{}.partial", path.string(), getpid());
  try {
    File file = File::create(staged, path.string());
    write(file);
    file.sync();
    replace_file(staged, path);
  } catch (const RunError&) {
    discard(staged);
    throw;
  }
}

}  // namespace jrjc
