#include "tests/fuzz/target.h"

#include <cstdlib>
#include <fstream>
#include <stdexcept>

namespace jrjc::fuzz {
namespace {

struct ScratchFolder {
  ScratchFolder() { require(mkdtemp(path.data()) != nullptr, "a scratch folder can be made"); }
  ScratchFolder(const ScratchFolder&) = delete;
  ~ScratchFolder() { std::filesystem::remove_all(path); }

  std::string path = std::filesystem::temp_directory_path() / "jrjc-fuzz-XXXXXX";
};

}  // namespace

std::filesystem::path scratch_file(const std::string& name, std::string_view content) {
  static const ScratchFolder folder;
  std::filesystem::path path = std::filesystem::path(folder.path) / name;
  // Some file systems write a file to the disk at once if it has replaced another's content.
  std::filesystem::remove(path);
  std::ofstream(path, std::ios::binary) << content;
  return path;
}

void require(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(std::string("it does not hold that ") + promise);
}

}  // namespace jrjc::fuzz
