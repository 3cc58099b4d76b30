#pragma once

#include <vector>

#include "runtime/model/batch.h"
#include "runtime/model/machine.h"

namespace jrjc {

/// Feeds batches of any size to a function that takes a fixed number of points; see `make_batch`.
class LaneRunner {
 public:
  /// `density` runs on `machine`, and is what `routine` evaluates. Both must outlive this.
  LaneRunner(Density& density, Machine& machine, Machine::Routine routine, bool has_gradient);

  void evaluate(const Batch& batch);

 private:
  /// The points from `first`, of which there are at most `batch_size`. Returns false if the call fails.
  bool run(const Batch& batch, std::size_t first, std::size_t count);

  Density& density_;
  Machine& machine_;
  Machine::Routine routine_;
  bool has_gradient_;
  /// For calls that the batch does not fill, and gradients that it does not want.
  std::vector<double> points_, values_, gradients_;
};

}  // namespace jrjc
