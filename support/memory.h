#pragma once

#include <cstddef>
#include <cstdint>

namespace jrjc {

/// The bytes that this process may fill before the system would kill it: the machine's memory, or less if a
/// container or a job scheduler has set a limit.
std::uint64_t memory_limit();

/// Whether the process has filled less than nine tenths of `memory_limit`.
bool has_spare_memory();
/// Throws RunError unless it has.
void require_spare_memory();

/// Asks for huge pages where the block, which must not have been touched yet, is large enough. They take far
/// fewer faults to fill, and fewer translations to read.
void prefer_huge_pages(void* block, std::size_t bytes);

}  // namespace jrjc
