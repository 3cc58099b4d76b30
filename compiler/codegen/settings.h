#pragma once

// The numbers that shape the machine code. No result depends on them beyond rounding.

#include <cstddef>
#include <cstdint>

namespace jrjc::codegen {

/// Rough cycles, for a scalar or a whole vector. Only their ratios decide which loops are vectorised.
struct CostModel {
  double simple = 0.5;
  /// Reads and writes the sum.
  double accumulation = 1.5;
  /// A division or a root.
  double costly = 5;
  double transcendental = 16;
  /// Calling a function of vectors, and waiting for its first result.
  double vector_call = 20;
  double native_scalar = 50;
  double call = 200;
  /// Adding up the lanes of a vector.
  double reduction = 4;
  /// For each lane, where the elements are not adjacent.
  double scattered_load = 1.2;
  double scattered_store = 2;
  double scattered_accumulation = 3;
  double adjacent_access = 0.75;
  /// How often one side of a branch is taken; and one that falls back on a native function.
  double branch_share = 0.6;
  double fallback_share = 0.1;
  /// Optimising a function takes about this long, which one that runs seldom or briefly would not repay.
  double optimization = 1e7;
};
inline constexpr CostModel costs;

struct VectorSettings {
  /// In instructions. A body above `large_body` gets one register of lanes, and one masked copy rather than
  /// two, since compile time grows with both.
  std::size_t small_body = 100;
  std::size_t large_body = 250;
  /// With an inner recurrence, one register leaves the CPU waiting. So even a large body gets two, up to this
  /// size.
  std::size_t largest_doubled_body = 1000;
  /// An inner loop with more sums than these has no room for four registers of each, or for two.
  std::size_t most_wide_sums = 2;
  std::size_t most_doubled_sums = 3;
  /// A transposition of no more registers than this is not a loop.
  std::int64_t most_unrolled_registers = 16;
  /// More scalar exponentials than this in a function are calls, which are quicker to compile.
  std::size_t most_inline_exponentials = 40;
  /// A larger buffer, copied for each lane, outgrows the cache. So do more sums than this.
  std::int64_t most_private_elements = 4096;
  /// A shorter loop does not repay clearing and adding up an array of sums for each lane.
  std::int64_t fewest_iterations_for_sums = 24;
  /// A branch this short is cheaper to run with no lane active than to test for that.
  std::size_t most_unguarded_instructions = 16;
};
inline constexpr VectorSettings vector_settings;

struct StripSettings {
  /// Longer strips would save little more of their loops' starts and ends.
  std::int64_t most_iterations = 256;
  /// A function of vectors needs this many to keep busy.
  std::int64_t fewest_iterations = 16;
  /// That a strip reads and keeps: most of a small first cache.
  std::int64_t most_elements = 3072;
  /// Data larger than this come from memory. The CPU fetches only a little ahead of what is read, so their
  /// strips are shorter.
  std::int64_t most_cached_elements = 1 << 20;
  std::int64_t most_streamed_elements = 768;
  /// Keeping a value for a later stage takes a store and a load.
  int most_repeated_operations = 2;
  /// In instructions. A longer body is cut into parts instead.
  std::size_t largest_body = 2000;
};
inline constexpr StripSettings strip_settings;

/// When several points are evaluated at once, one in each lane.
struct BatchSettings {
  /// The cycles that compiling for it takes, and those for each instruction.
  double compilation = 3e7;
  double instruction = 4e5;
  /// What the host spends on each call, which a batch pays once.
  double call = 40;
  /// A point's cost in a batch, over its cost alone: the usual one, and the largest that is taken for a gain.
  double usual_share = 0.35;
  double largest_share = 0.95;
};
inline constexpr BatchSettings batch_settings;

/// In instructions, with each copy that vector code makes.
struct PartSettings {
  /// Up to this, LLVM's time is nearly in proportion to a function's length.
  std::size_t longest_whole = 4000;
  std::size_t longest_inner = 6000;
  /// The scheduler compares all pairs of a part's stores. At this length a call still costs little.
  std::size_t part = 400;
};
inline constexpr PartSettings part_settings;

/// In elements of eight bytes. Buffers on the stack need no check of their capacity.
struct StackSettings {
  std::int64_t largest_buffer = 1024;
  /// An entry is on the stack once, and a recursive function many times.
  std::int64_t entry_total = 16384;
  std::int64_t callee_total = 128;
};
inline constexpr StackSettings stack_settings;

}  // namespace jrjc::codegen
