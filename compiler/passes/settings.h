#pragma once

// The numbers that trade the speed of the code against its size and the time to make it. No result depends on
// them beyond the rounding of sums.

#include <cstddef>
#include <cstdint>

namespace jrjc::passes {

struct SimplifySettings {
  /// Within another loop, unrolling lets small containers live in registers and the outer loop be vectorised.
  std::int64_t most_inner_copies = 8;
  /// An outermost loop of more than a few iterations is better vectorised itself.
  std::int64_t most_outer_copies = 3;
  /// A loop whose count varies but is at most this, as over the lags of a time series, becomes branches.
  std::int64_t most_guarded_copies = 4;
  std::size_t largest_guarded_body = 16;
  /// LLVM's time grows with the code.
  std::size_t most_unrolled_instructions = 320;
  /// Running both sides of a branch this small costs about as much as mispredicting it.
  std::size_t most_speculated_instructions = 24;
  /// A scratch buffer this small takes its largest size in every iteration, so that they can run as lanes.
  std::int64_t most_padded_elements = 16;
};
inline constexpr SimplifySettings simplify_settings;

/// Which values are computed ahead and kept in an array. Costs are in units of an addition.
struct StagingSettings {
  int load_cost = 3;
  /// A division, a call or a scattered load: enough that what holds one is always kept.
  int high_cost = 100;
  /// Keeping a value must save more than the load that replaces it.
  int worth_keeping = load_cost + 1;
  /// 128 MiB. A larger array would be read from memory, more slowly than most values are computed.
  double most_kept_elements = 1 << 24;
};
inline constexpr StagingSettings staging_settings;

struct LoopSettings {
  /// How many instructions back fusion looks for a producer, which keeps it linear.
  std::size_t farthest_producer = 400;
  /// Each fusion analyses the whole body again, and a longer one saves few loads for its length.
  std::size_t largest_fused_body = 1000;
  /// Beyond this, the registers that two loops would share cost more than the loads that they save.
  std::size_t largest_sibling_body = 150;
  /// Fewer rows would gain little from a collapse, and fill too few registers as the lanes of an outer loop.
  std::int64_t fewest_interchanged_elements = 32;
  /// A buffer for each iteration is copied for each lane, and a wider one would outgrow the first cache.
  std::int64_t widest_private_row = 128;
  /// A product of logarithms' arguments must repay the reduction and the one logarithm at its end.
  double fewest_log_terms = 16;
  /// A table of a costly function must be read more often than its elements are computed.
  double fewest_reads_per_element = 2;
};
inline constexpr LoopSettings loop_settings;

}  // namespace jrjc::passes
