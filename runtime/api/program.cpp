#include "jrjc/program.h"

#include "compiler/check/check.h"
#include "support/threads.h"

namespace jrjc {

Program Program::from_file(const std::filesystem::path& path,
                           std::span<const std::filesystem::path> include_paths,
                           const std::vector<HostFunction>& functions) {
  return Program(on_ample_stack([&] { return check_file(path, include_paths, functions); }));
}

Program Program::from_source(std::string text, std::string name,
                             std::span<const std::filesystem::path> include_paths,
                             const std::vector<HostFunction>& functions) {
  return Program(on_ample_stack(
      [&] { return check_source({std::move(name), std::move(text)}, include_paths, functions); }));
}

std::span<const std::string> Program::warnings() const { return checked_->warnings(); }

}  // namespace jrjc
