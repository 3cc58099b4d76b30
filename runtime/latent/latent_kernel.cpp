#include "runtime/latent/latent_kernel.h"

#include <cmath>

#include "runtime/latent/latent_moves.h"
#include "runtime/latent/vectors.h"

namespace jrjc {
namespace {

constexpr struct LatentKernelSettings {
  /// With a smaller `ratio_variance` most draws of the approximation are accepted, and this share of steps is
  /// just one. A frozen fit must be closer, since it is poorest in the tails, where a chain could stay for
  /// long.
  double close_fit = 1, close_frozen_fit = 0.1, redraw_share = 0.8;
  /// From a draw of the approximation.
  int settling_steps = 12;
  /// With one model a single divergence is a warning, so the step of NUTS is this much shorter.
  double care = 0.6;
} settings;

class LatentKernel final : public Kernel {
 public:
  LatentKernel(std::shared_ptr<Transport> transport, int max_depth, bool is_alone)
      : transport_(std::move(transport)), moves_(*transport_), max_depth_(max_depth), is_alone_(is_alone) {}

  StepInfo warm_up(State& state, Random& random, double /*progress*/) override { return step(state, random); }
  void end_warm_up() override {}

  StepInfo step(State& state, Random& random) override {
    const LatentFit& fit = transport_->fit();
    const double work = transport_->laplace().work();
    moves_.load(state);
    StepInfo info;
    const bool keeps_scales =
        !is_alone_ && fit.repeats > 1 && random.index(static_cast<std::size_t>(fit.repeats)) > 0;
    if (!is_alone_ && fit.ratio_variance < (fit.is_frozen ? settings.close_frozen_fit : settings.close_fit) &&
        random.uniform() < settings.redraw_share) {
      info.acceptance = moves_.redraw(random);
    } else {
      info = moves_.turn_latent(fit.step_angle, random);
      if (!keeps_scales) moves_.redraw_scales(random);
    }
    if (!keeps_scales && random.uniform() < fit.nuts_share) {
      const StepInfo walk =
          moves_.walk_scales((is_alone_ ? settings.care : 1) * fit.step_size, max_depth_, random);
      info.divergent = walk.divergent;
      info.left_support = walk.left_support;
    }
    moves_.store(state);
    info.evaluations = std::llround(transport_->laplace().work() - work);
    return info;
  }

  [[nodiscard]] Tuning tuning() const override {
    Tuning tuning{.metric = MetricKind::Dense, .step_size = transport_->fit().step_angle};
    for (const double deviation : transport_->fit().deviations)
      tuning.variances.push_back(deviation * deviation);
    return tuning;
  }

  void transfer(Archive& /*archive*/) override {}

 private:
  std::shared_ptr<Transport> transport_;
  LatentMoves moves_;
  int max_depth_;
  bool is_alone_;
};

}  // namespace

LearnedPosterior::Given make_latent_posterior(Density& density, std::shared_ptr<const LatentFit> fit,
                                              std::span<const std::size_t> order,
                                              const KernelSettings& kernel) {
  Mixture plain({order.begin(), order.end()},
                {{1, gather(fit->means, order), gather(fit->deviations, order)}});
  const auto transport = std::make_shared<Transport>(density, std::move(fit), order);
  return {transport, std::make_unique<LatentKernel>(transport, kernel.max_depth, false), std::move(plain)};
}

void settle(const LatentFit& fit, LearnedPosterior& posterior, State& state, Random& random) {
  std::vector<double> point(state.point.size());
  for (int attempt = 0; attempt < settings.settling_steps; ++attempt) {
    posterior.approximation().draw(random, point);
    const double log_density = posterior.density().log_density(point);
    if (!std::isfinite(log_density)) continue;
    state.move_to(point, log_density);
    break;
  }
  for (std::int64_t step = 0; step < fit.repeats * settings.settling_steps; ++step)
    posterior.step(state, random);
}

std::unique_ptr<Kernel> make_latent_kernel(Density& density, std::shared_ptr<const LatentFit> fit,
                                           const KernelSettings& kernel) {
  return std::make_unique<LatentKernel>(
      std::make_shared<Transport>(density, std::move(fit), first_indices(density.dimension())),
      kernel.max_depth, true);
}

}  // namespace jrjc
