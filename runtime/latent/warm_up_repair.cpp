#include "runtime/latent/warm_up_repair.h"

#include <cmath>

#include "runtime/latent/latent_kernel.h"

namespace jrjc {
namespace {

constexpr struct RepairSettings {
  /// A warm-up is judged by its steps after this share, unless it is too short to have tuned anything.
  double judged_from = 0.6;
  std::int64_t least_length = 250;
  std::int64_t most_repeats = 2;
  /// Each shortening leaves this share of the rejections: from 0.8, the target becomes 0.96 and then 0.992.
  double rejection_share = 0.2;
  /// The latent fit is given up after about the work of a run that goes well.
  double effort_per_step = 3e-4;
  int trial_steps = 100;
  /// On a Gaussian the tuned step is about 1.6 over the fourth root of the dimension. One that is under this
  /// instead shows a curvature that varies, which a chain may not have met at its worst.
  double short_step = 0.9;
  /// A chain in a funnel may be biased, so the latent fit is then worth this many times the cost.
  double worth_of_no_funnel = 20;
} settings;

}  // namespace

WarmUpRepair::WarmUpRepair(Density& density, const KernelSettings& kernel, std::int64_t length,
                           SharedLatentFit latent)
    : density_(density), kernel_(kernel), length_(length), latent_(std::move(latent)) {}

void WarmUpRepair::observe(const StepInfo& step, const State& state, double progress) {
  if (progress >= settings.judged_from && step.hamiltonian) check_.add(step, state.log_density);
}

double WarmUpRepair::advance(std::unique_ptr<Kernel>& kernel, State& state, Random& random) {
  if (kernel_.kind != KernelKind::Auto || length_ < settings.least_length) return 1;
  if (steps_left_ > 0) {
    const double progress = 1 - static_cast<double>(steps_left_--) / static_cast<double>(length_);
    const StepInfo step = kernel->warm_up(state, random, progress);
    evaluations_ += step.evaluations;
    observe(step, state, progress);
    return (static_cast<double>(repeats_ - 1) + progress) / static_cast<double>(settings.most_repeats);
  }
  if (repeats_ == 0 && (suspects_funnel(*kernel) || check_.is_costly()) &&
      try_latent_fit(kernel, state, random))
    return 1;
  const bool shortens = check_.diverges_often();
  if (repeats_ >= settings.most_repeats || !(shortens || (repeats_ == 0 && check_.is_cut_short()))) return 1;
  shortenings_ += shortens ? 1 : 0;
  steps_left_ = length_;
  check_ = {};
  kernel = make_replacement();
  return static_cast<double>(repeats_++) / static_cast<double>(settings.most_repeats);
}

bool WarmUpRepair::suspects_funnel(const Kernel& kernel) const {
  const Tuning tuning = kernel.tuning();
  const double relative_step = tuning.step_size * std::pow(density_.dimension(), 0.25);
  return check_.suggests_funnel(density_.dimension()) ||
         (tuning.kind == KernelKind::Nuts && relative_step < settings.short_step);
}

bool WarmUpRepair::try_latent_fit(std::unique_ptr<Kernel>& kernel, State& state, Random& random) {
  latent_.learn(density_, {.effort = settings.effort_per_step * static_cast<double>(length_),
                           .allows_joint_walk = false});
  if (!latent_.fit()) return false;
  std::unique_ptr<Kernel> candidate = make_latent_kernel(density_, latent_.fit(), kernel_);
  State reached = state;
  MixingCheck trial;
  for (int count = 0; count < settings.trial_steps; ++count) {
    const StepInfo step = candidate->step(reached, random);
    evaluations_ += step.evaluations;
    trial.add(step, reached.log_density);
  }
  const double worth = suspects_funnel(*kernel) ? settings.worth_of_no_funnel : 1;
  uses_latent_fit_ = trial.divergences() == 0 && worth * trial.efficiency() > check_.efficiency();
  if (uses_latent_fit_) {
    kernel = std::move(candidate);
    state = std::move(reached);
  }
  return uses_latent_fit_;
}

std::unique_ptr<Kernel> WarmUpRepair::make_replacement() const {
  if (uses_latent_fit_) return make_latent_kernel(density_, latent_.fit(), kernel_);
  KernelSettings careful = kernel_;
  careful.target_accept = 1 - (1 - kernel_.target_accept) * std::pow(settings.rejection_share, shortenings_);
  return make_kernel(density_, careful);
}

void WarmUpRepair::transfer(Archive& archive, std::unique_ptr<Kernel>& kernel) {
  latent_.transfer(archive, density_);
  archive(check_, uses_latent_fit_, repeats_, shortenings_, steps_left_, evaluations_);
  archive.require((!uses_latent_fit_ || latent_.fit() != nullptr) && shortenings_ >= 0 &&
                  shortenings_ <= repeats_ && repeats_ <= settings.most_repeats && steps_left_ >= 0 &&
                  steps_left_ <= (repeats_ > 0 ? length_ : 0));
  if (archive.loading() && (uses_latent_fit_ || repeats_ > 0)) kernel = make_replacement();
}

}  // namespace jrjc
