#include "runtime/model/lane_runner.h"

#include <algorithm>
#include <cmath>

#include "compiler/pipeline/pipeline.h"
#include "jrjc/error.h"

namespace jrjc {

LaneRunner::LaneRunner(Density& density, Machine& machine, Machine::Routine routine, bool has_gradient)
    : density_(density),
      machine_(machine),
      routine_(routine),
      has_gradient_(has_gradient),
      lanes_(batch_size()),
      points_(lanes_ * density.dimension()),
      values_(lanes_),
      gradients_(has_gradient ? points_.size() : 0) {}

bool LaneRunner::run(const Batch& batch, std::size_t first, std::size_t count) {
  const std::size_t size = density_.dimension();
  const bool is_full = count == lanes_;
  const double* points = batch.points.data() + first * size;
  // Idle lanes repeat the last point, and so fail only if it does.
  for (std::size_t lane = 0; !is_full && lane < lanes_; ++lane)
    std::copy_n(points + std::min(lane, count - 1) * size, size, points_.data() + lane * size);
  if (!is_full) points = points_.data();
  const bool wants_gradients = !batch.gradients.empty();
  double* gradients = is_full && wants_gradients ? batch.gradients.data() + first * size : gradients_.data();
  try {
    if (!(has_gradient_ ? machine_.run(routine_, {values_.data(), gradients, points})
                        : machine_.run(routine_, {values_.data(), points})))
      return false;
  } catch (const InputError&) {
    // The fault may be that of a point which had been rejected before it.
    return false;
  }
  for (std::size_t lane = 0; lane < count; ++lane) {
    batch.log_densities[first + lane] =
        std::isfinite(values_[lane]) ? values_[lane] : -std::numeric_limits<double>::infinity();
  }
  if (!is_full && wants_gradients)
    std::copy_n(gradients, count * size, batch.gradients.data() + first * size);
  return true;
}

void LaneRunner::evaluate(const Batch& batch) {
  const std::size_t size = density_.dimension();
  for (std::size_t first = 0; first < batch.log_densities.size(); first += lanes_) {
    const std::size_t count = std::min(lanes_, batch.log_densities.size() - first);
    if (run(batch, first, count)) continue;
    // Each point is tried alone in the lanes, so that its rounding does not depend on its neighbours.
    for (std::size_t i = first; i < first + count; ++i) {
      if (count > 1 && run(batch, i, 1)) continue;
      evaluate_in_turn(density_,
                       {batch.points.subspan(i * size, size), batch.log_densities.subspan(i, 1),
                        batch.gradients.empty() ? batch.gradients : batch.gradients.subspan(i * size, size)});
    }
  }
}

}  // namespace jrjc
