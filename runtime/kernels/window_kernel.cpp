#include <algorithm>
#include <cmath>
#include <limits>

#include "runtime/kernels/kernel_makers.h"
#include "runtime/kernels/metropolis.h"
#include "runtime/kernels/scale_tuner.h"

namespace jrjc {
namespace {

/// A constrained value by its distances to its bounds, which stay accurate where the value itself would round
/// to a bound. A distance is infinite where there is no bound.
struct Gaps {
  double below;
  double above;

  static Gaps at(double coordinate, double lower, double upper) {
    constexpr double none = std::numeric_limits<double>::infinity();
    if (std::isfinite(lower) && std::isfinite(upper)) {
      return {(upper - lower) / (1 + std::exp(-coordinate)), (upper - lower) / (1 + std::exp(coordinate))};
    }
    return {std::isfinite(lower) ? std::exp(coordinate) : none,
            std::isfinite(upper) ? std::exp(coordinate) : none};
  }

  [[nodiscard]] double coordinate(double if_unbounded) const {
    if (std::isfinite(below)) return std::isfinite(above) ? std::log(below / above) : std::log(below);
    return std::isfinite(above) ? std::log(above) : if_unbounded;
  }

  /// Of the value with respect to the coordinate, up to a constant.
  [[nodiscard]] double log_derivative() const {
    return (std::isfinite(below) ? std::log(below) : 0) + (std::isfinite(above) ? std::log(above) : 0);
  }

  [[nodiscard]] double window_length(double reach) const {
    return std::min(below, reach) + std::min(above, reach);
  }
};

class WindowKernel : public Kernel {
 public:
  WindowKernel(Density& density, const KernelSettings& settings)
      : density_(density),
        learns_(settings.width == 0),
        tuners_(density.dimension(), ScaleTuner(learns_ ? 1 : settings.width, coordinate_target_accept)),
        lower_(density.dimension()),
        upper_(density.dimension()) {}

  StepInfo warm_up(State& state, Random& random, double /*progress*/) override {
    return sweep(state, random, learns_);
  }

  void end_warm_up() override {
    for (ScaleTuner& tuner : tuners_) tuner.restart(tuner.settled());
  }

  StepInfo step(State& state, Random& random) override { return sweep(state, random, false); }

  [[nodiscard]] Tuning tuning() const override {
    Tuning tuning{.kind = KernelKind::Window, .metric = MetricKind::Diagonal, .step_size = 1};
    for (const ScaleTuner& tuner : tuners_) tuning.variances.push_back(tuner.settled() * tuner.settled() / 3);
    return tuning;
  }

  void transfer(Archive& archive) override {
    for (ScaleTuner& tuner : tuners_) archive(tuner);
  }

 private:
  StepInfo sweep(State& state, Random& random, bool learn) {
    if (tuners_.empty()) return {};
    StepInfo info{.acceptance = 0};
    bool moved = true;
    for (std::size_t i = 0; i < tuners_.size(); ++i) {
      // A coordinate's bounds may depend on those before it.
      if (moved) density_.bounds(state.point, lower_, upper_);
      Conditional conditional(density_, state, i, info);
      const double reach = tuners_[i].current();
      const Gaps from = Gaps::at(conditional.value(), lower_[i], upper_[i]);
      const double shift = random.uniform() * from.window_length(reach) - std::min(from.below, reach);
      const Gaps to{from.below + shift, from.above - shift};
      const double value = to.coordinate(conditional.value() + shift);
      const double log_density = conditional.log_density_at(value);

      const double on_constrained_scale =
          (log_density - to.log_derivative()) - (state.log_density - from.log_derivative());
      const double hastings = std::log(from.window_length(reach) / to.window_length(reach));
      const double acceptance = acceptance_probability(on_constrained_scale + hastings);
      moved = random.uniform() < acceptance;
      if (moved) conditional.move_to(value, log_density);
      info.acceptance += acceptance / static_cast<double>(tuners_.size());
      // A window that covers the whole range gains nothing by growing.
      if (learn)
        tuners_[i].observe(reach < upper_[i] - lower_[i] ? acceptance
                                                         : std::min(acceptance, coordinate_target_accept));
    }
    return info;
  }

  Density& density_;
  bool learns_;
  std::vector<ScaleTuner> tuners_;
  std::vector<double> lower_;
  std::vector<double> upper_;
};

}  // namespace

std::unique_ptr<Kernel> make_window_kernel(Density& density, const KernelSettings& settings) {
  return std::make_unique<WindowKernel>(density, settings);
}

}  // namespace jrjc
