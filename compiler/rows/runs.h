#pragma once

// An order of a table's rows in which its group indices need few gathers and scatters.

#include <map>
#include <optional>

#include "compiler/rows/rows.h"

namespace jrjc::rows {

/// Consecutive rows of the new order: `length` bundles of `depth` rows each. The first rows of all the
/// bundles come first, then the second rows, as in the ELLPACK format of sparse matrices.
struct Run {
  std::int64_t start;
  std::int64_t length;
  std::int64_t depth = 1;
};

/// The rows of a bundle agree in the indices.
struct Bundling {
  std::span<const Column* const> indices;
  std::int64_t depth = 1;
};

class Runs {
 public:
  /// Sorts the rows by the indices, and makes each in turn regular if that leaves at most `most` runs.
  Runs(const Rows& rows, const std::vector<const Column*>& indices, std::span<const std::size_t> most);

  /// Whether an index rises within the runs, which then must keep their order.
  [[nodiscard]] bool counts_up() const;
  /// The quickest that takes some of the first indices, which are in the order of the sort.
  [[nodiscard]] Bundling best_bundling(const Rows& rows, std::span<const Column* const> irregular) const;
  /// Divides each run into one of bundles, and one of the rows left over. Equal indices are put far apart,
  /// since an addition to an element would wait for the one before it.
  void bundle(const Rows& rows, const Bundling& bundling);
  [[nodiscard]] bool is_alike_in_bundles(const Rows& rows, const Column& column) const;

  /// The old number of each new row.
  std::vector<std::int32_t> order;
  std::vector<Run> runs;
  /// Of the indices that are regular within each run.
  std::map<const Column*, std::int64_t> steps;

 private:
  using Group = std::span<const std::int32_t>;

  /// The stretches of a run in which the indices keep their values.
  [[nodiscard]] std::vector<Group> groups_of(const Run& run, const Rows& rows,
                                             std::span<const Column* const> indices) const;
  void append(std::span<const Group> bundles);
};

}  // namespace jrjc::rows
