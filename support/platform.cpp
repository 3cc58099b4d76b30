#include "support/platform.h"

#include <fmt/format.h>
#include <gnu/libc-version.h>
#include <link.h>
#include <cstdint>
#include <span>

#include "support/cpu.h"

namespace jrjc {
namespace {

/// The ELF notes of the executable or library that holds this code. The linker's build ID is among them.
std::string own_notes() {
  const auto visit = [](dl_phdr_info* object, std::size_t, void* result) {
    const auto here = reinterpret_cast<std::uintptr_t>(&platform_identity);
    bool is_ours = false;
    std::string notes;
    for (const auto& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
      const std::uintptr_t start = object->dlpi_addr + segment.p_vaddr;
      if (segment.p_type == PT_LOAD && here >= start && here - start < segment.p_memsz) is_ours = true;
      if (segment.p_type == PT_NOTE) notes.append(reinterpret_cast<const char*>(start), segment.p_memsz);
    }
    if (is_ours) *static_cast<std::string*>(result) = notes;
    return is_ours ? 1 : 0;
  };
  std::string notes;
  dl_iterate_phdr(visit, &notes);
  return notes;
}

}  // namespace

std::string platform_identity() {
  return fmt::format("{} {} {} {} {}", JRJC_VERSION, __VERSION__, gnu_get_libc_version(),
                     describe_processor(), own_notes());
}

}  // namespace jrjc
