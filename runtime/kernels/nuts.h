#pragma once

#include <cstdint>
#include <vector>

#include "runtime/kernels/metric.h"
#include "runtime/kernels/state.h"
#include "runtime/model/density.h"
#include "support/random.h"

namespace jrjc {

/// Gives `state` its gradient, and returns the number of evaluations that this took.
std::int64_t ensure_gradient(Density& density, State& state);

/// The no-U-turn sampler (Hoffman and Gelman 2014), with multinomial sampling and the generalised U-turn
/// criterion (Betancourt 2017). The object is only working memory, which grows to the largest dimension seen:
/// density, metric and dimension may all change from one call to the next.
class Nuts {
 public:
  StepInfo transition(Density& density, const Metric& metric, double step_size, int max_depth, State& state,
                      Random& random);

  /// Doubles or halves `step_size` until one leapfrog step from `state` is accepted about 80% of the time.
  /// Adds the gradients that it computes to `evaluations`, if that is not null.
  double find_step_size(Density& density, const Metric& metric, double step_size, State& state,
                        Random& random, std::int64_t* evaluations = nullptr);

 private:
  std::vector<double> memory_;
};

}  // namespace jrjc
