#include "runtime/model/batch.h"

namespace jrjc {

void evaluate(Density& density, const Batch& batch) {
  auto* lanes = dynamic_cast<BatchDensity*>(&density);
  if (batch.log_densities.empty() || (lanes != nullptr && lanes->evaluate_in_lanes(batch))) return;
  evaluate_in_turn(density, batch);
}

void evaluate_in_turn(Density& density, const Batch& batch) {
  const std::size_t size = density.dimension();
  for (std::size_t i = 0; i < batch.log_densities.size(); ++i) {
    const std::span point = batch.points.subspan(i * size, size);
    batch.log_densities[i] = batch.gradients.empty() ? density.log_density(point)
                                                     : density.log_density_gradient(
                                                           point, batch.gradients.subspan(i * size, size));
  }
}

}  // namespace jrjc
