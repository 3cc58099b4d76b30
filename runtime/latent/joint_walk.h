#pragma once

#include <span>

#include "runtime/kernels/metric.h"
#include "runtime/latent/laplace.h"

namespace jrjc {

/// NUTS in all the model's own coordinates. Where Hessians are costly and the model has no funnel, that moves
/// the scales for less work than NUTS on their marginal does.
struct JointWalk {
  /// A chain that needs more for an effective draw is too slow for a short trial to measure.
  static constexpr std::int64_t most_trajectories = 16;
  static constexpr int max_depth = 8;

  Metric metric;
  double step_size = 0;
  /// How many give about one effective draw of the scales, or 0 if it is not to be used.
  std::int64_t trajectories = 0;
  /// Gradients in each.
  double length = 0;

  void transfer(Archive& archive) { archive(metric, step_size, trajectories, length); }
};

/// Tunes one from `start`, and measures it. It has no trajectories if it diverges or saves nothing.
JointWalk try_joint_walk(Density& density, const Laplace& laplace, std::span<const double> start,
                         Random& random);

}  // namespace jrjc
