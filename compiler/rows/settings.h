#pragma once

// When rewriting a loop's rows is worth it. The bounds that protect accuracy are in moments.cpp.

#include <cstddef>
#include <cstdint>

namespace jrjc::rows {

struct CollapseSettings {
  /// What the new rows must be, as a share of the old, to repay their weights.
  double useful_share = 0.75;
  /// The same where a loop's index has become a key, so that adjacent elements are now gathered.
  double useful_share_with_indices = 0.3;
  /// Fewer rows fit in one vector anyway.
  std::int64_t fewest_rows = 6;
  /// Multiplications for factoring the covariance: some seconds.
  double most_work = 2e10;
  /// Blocks of one depth look up their keys once, which repays this many rows for each that is needed.
  double most_padding = 1.5;
  /// The rows of a single group are a multiple of this, which fills the vectors of most CPUs.
  std::size_t vector_rows = 4;
  /// With fewer groups, the rows that pooling saves do not repay a second loop.
  std::size_t fewest_pooled_groups = 8;
  /// Each search for a column to give up analyses the formula once for each candidate. After this many, a
  /// formula of high degree is given up whole.
  int most_rounds = 8;
  /// A column with this many values is a poor key, however many more it has.
  std::size_t many_values = 1000;
};
inline constexpr CollapseSettings collapse_settings;

struct SplitSettings {
  /// Fewer rows would not repay a second loop, and its compilation.
  std::int64_t fewest_rows = 100;
  /// The terms that move must have this many rows for each distinct one. The limit keeps the counting quick.
  std::int64_t rows_per_value = 6;
  std::int64_t most_values = 10'000;
};
inline constexpr SplitSettings split_settings;

struct SubsetSettings {
  /// Fewer rows would not repay the copies of their code.
  std::int64_t fewest_rows = 32;
  /// The instructions that make an element.
  std::size_t most_steps = 100;
};
inline constexpr SubsetSettings subset_settings;

struct TileSettings {
  /// A smaller matrix stays in the first cache, and one of fewer columns is no more streams than a CPU
  /// follows.
  std::int64_t fewest_rows = 100;
  std::int64_t fewest_columns = 12;
  /// 32 MiB. A copy of a larger one would weigh in a run's memory.
  std::int64_t most_elements = 1 << 22;
};
inline constexpr TileSettings tile_settings;

struct SparseSettings {
  /// An element that is looked up costs about three of a dense product.
  std::int64_t elements_per_filled = 4;
  /// The other factor is transposed first, which needs this many rows and columns to be repaid.
  std::int64_t shortest_side = 64;
  /// The columns of the other factor, which fill the lanes.
  std::int64_t fewest_products = 4;
};
inline constexpr SparseSettings sparse_settings;

struct SegmentSettings {
  /// A run must be this long on average to repay its start and end.
  std::int64_t shortest_run = 24;
  /// And this long for each transcendental function in a row, since its last vector is partly idle.
  std::int64_t rows_per_function = 12;
  /// And for each real in a row, whose coefficient has a sum that each run must add up.
  std::int64_t rows_per_real = 4;
  /// Runs of a group that are shorter than this are slower than its bundles.
  std::int64_t long_run = 128;
  /// With room for fewer runs, the gathers cost too little to matter.
  std::int64_t fewest_runs = 4;
  /// A table with more elements in a row is not worth a sorted copy.
  std::int64_t widest_column = 64;
  /// Where each run has code of its own: the instructions of all the copies, which LLVM must compile.
  std::size_t most_copied_instructions = 1200;
};
inline constexpr SegmentSettings segment_settings;

/// Costs are in units of the rest of the formula, for one vector of rows.
struct BundleSettings {
  std::int64_t deepest = 16;
  /// The widest vector, so that the order of the rows is the same on every CPU.
  std::int64_t vector_rows = 8;
  /// A gather and a scatter.
  double index_cost = 0.7;
  /// Starting and ending a run.
  double run_cost = 2;
  /// What a run's last vector adds, in vectors, since it is masked.
  double last_vector = 0.5;
  std::size_t most_indices = 4;
  /// What the cost must fall to, as a share, to repay sorting and an inner loop.
  double useful_share = 0.82;
  std::size_t most_rows = 2048;
};
inline constexpr BundleSettings bundle_settings;

}  // namespace jrjc::rows
