#pragma once

#include <cstdint>

namespace jrjc {

/// The bytes that this process may fill before the system would kill it: the machine's memory, or less if a
/// container or a job scheduler has set a limit.
std::uint64_t memory_limit();

/// Throws RunError if the process has filled nine tenths of `memory_limit`.
void require_spare_memory();

}  // namespace jrjc
