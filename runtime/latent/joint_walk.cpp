#include "runtime/latent/joint_walk.h"

#include <algorithm>
#include <cmath>

#include "runtime/diagnostics/summary.h"
#include "runtime/kernels/kernel.h"

namespace jrjc {
namespace {

constexpr struct JointWalkSettings {
  /// A trajectory on the scales' marginal takes about the work of this many Hessians.
  double hessians_per_trajectory = 50;
  /// Where that is fewer gradients, the trial would cost more than it could save.
  double least_work = 2000;
  int tuning_steps = 200, trial_steps = 120;
  double target_accept = 0.85;
} settings;

}  // namespace

JointWalk try_joint_walk(Density& density, const Laplace& laplace, std::span<const double> start,
                         Random& random) {
  const double marginal_work = settings.hessians_per_trajectory * laplace.hessian_work();
  const std::vector<std::size_t>& scales = laplace.block().scales;
  if (marginal_work < settings.least_work || scales.empty()) return {};
  const std::unique_ptr<Kernel> kernel = make_kernel(density, {.kind = KernelKind::Nuts,
                                                               .target_accept = settings.target_accept,
                                                               .max_depth = JointWalk::max_depth,
                                                               .metric = MetricKind::Diagonal});
  State state;
  state.move_to(start, density.log_density(start));
  for (int step = 0; step < settings.tuning_steps; ++step)
    kernel->warm_up(state, random, static_cast<double>(step) / settings.tuning_steps);
  kernel->end_warm_up();

  const Tuning tuning = kernel->tuning();
  JointWalk walk{.step_size = tuning.step_size};
  for (const double variance : tuning.variances) walk.metric.scales.push_back(std::sqrt(variance));
  std::vector<std::vector<double>> chains(scales.size());
  for (int step = 0; step < settings.trial_steps; ++step) {
    const StepInfo info = kernel->step(state, random);
    if (info.divergent) return {};
    walk.length += static_cast<double>(info.evaluations) / settings.trial_steps;
    for (std::size_t i = 0; i < scales.size(); ++i) chains[i].push_back(state.point[scales[i]]);
  }
  double needed = 0;
  for (const std::span<const double> chain : chains)
    needed += settings.trial_steps / ess_mean({&chain, 1}) / static_cast<double>(chains.size());
  if (!(needed <= JointWalk::most_trajectories && needed * walk.length < marginal_work)) return {};
  walk.trajectories = std::llround(std::ceil(needed));
  return walk;
}

}  // namespace jrjc
