#pragma once

#include <limits>
#include <span>

#include "runtime/model/density.h"

namespace jrjc {

/// Independent points, and room for what is found at them.
struct Batch {
  /// One after another. So are `gradients`, which may be empty.
  std::span<const double> points;
  std::span<double> log_densities;
  std::span<double> gradients;
  /// Roughly how many points will be asked for in all, which decides whether code for batches is worth
  /// compiling. That code rounds differently, so a run that is resumed must give the same number.
  double expected_points = std::numeric_limits<double>::infinity();
};

/// A Density that can evaluate several points at once, one in each vector lane.
class BatchDensity {
 public:
  virtual ~BatchDensity() = default;

  /// Returns false, having done nothing, where one point after another is as quick.
  virtual bool evaluate_in_lanes(const Batch& batch) = 0;
};

/// Gives what `log_density` or `log_density_gradient` gives at each point, up to rounding. No bit of a result
/// depends on the other points. Multiples of 32 points are the quickest.
void evaluate(Density& density, const Batch& batch);

/// The same, one point after another.
void evaluate_in_turn(Density& density, const Batch& batch);

}  // namespace jrjc
