#pragma once

#include <cstdint>

namespace jrjc {

/// The bytes that this process may fill before the system would kill it: the machine's memory, or less if a
/// container or a job scheduler has set a limit.
std::uint64_t memory_limit();

/// Whether the process has filled less than nine tenths of `memory_limit`.
bool has_spare_memory();
/// Throws RunError unless it has.
void require_spare_memory();

}  // namespace jrjc
