#include "runtime/model/lane_runner.h"

#include <algorithm>

#include "compiler/pipeline/pipeline.h"
#include "jrjc/error.h"

namespace jrjc {

LaneRunner::LaneRunner(Density& density, Machine& machine, Machine::Routine routine, bool has_gradient)
    : density_(density),
      machine_(machine),
      routine_(routine),
      has_gradient_(has_gradient),
      points_(batch_size * density.dimension()),
      values_(batch_size),
      gradients_(has_gradient ? points_.size() : 0) {}

bool LaneRunner::run(const Batch& batch, std::size_t first, std::size_t count) {
  const std::size_t size = density_.dimension();
  const bool is_full = count == batch_size;
  const double* points = batch.points.data() + first * size;
  // Idle lanes repeat the last point, and so fail only if it does.
  for (std::size_t lane = 0; !is_full && lane < batch_size; ++lane)
    std::copy_n(points + std::min(lane, count - 1) * size, size, points_.data() + lane * size);
  if (!is_full) points = points_.data();
  const bool wants_gradients = !batch.gradients.empty();
  double* gradients = is_full && wants_gradients ? batch.gradients.data() + first * size : gradients_.data();
  double* values = is_full ? batch.log_densities.data() + first : values_.data();
  try {
    if (!(has_gradient_ ? machine_.run(routine_, {values, gradients, points})
                        : machine_.run(routine_, {values, points})))
      return false;
  } catch (const InputError&) {
    // The fault may be that of a point which had been rejected before it.
    return false;
  }
  if (!is_full) std::copy_n(values_.data(), count, batch.log_densities.data() + first);
  if (!is_full && wants_gradients)
    std::copy_n(gradients, count * size, batch.gradients.data() + first * size);
  return true;
}

void LaneRunner::evaluate(const Batch& batch) {
  const std::size_t size = density_.dimension();
  for (std::size_t first = 0; first < batch.log_densities.size(); first += batch_size) {
    const std::size_t count = std::min(batch_size, batch.log_densities.size() - first);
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
