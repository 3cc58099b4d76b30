#pragma once

#include <cstdint>

#include "jrjc/options.h"

namespace jrjc {

/// Of the options that a checkpoint may settle instead, and that are therefore left empty.
inline constexpr int default_chains = 4;
inline constexpr std::int64_t default_iterations = 1000;
inline constexpr std::uint64_t default_seed = 12345;

/// Throws InputError, naming the flag, for a number outside the range that its entry in the table gives.
void check_ranges(const SampleOptions& options);

}  // namespace jrjc
