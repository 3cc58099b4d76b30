#include <algorithm>
#include <cmath>

#include "runtime/kernels/draw_window.h"
#include "runtime/kernels/fit_metric.h"
#include "runtime/kernels/kernel_makers.h"
#include "runtime/kernels/nuts.h"
#include "runtime/kernels/scale_tuner.h"

namespace jrjc {
namespace {

constexpr struct EarlySettings {
  /// Until this many steps have passed, a new metric may differ from the last by orders of magnitude.
  std::int64_t steps = 100;
  /// Long trajectories are wasted on such a metric, so the depth starts here and rises by one in so many
  /// steps.
  int first_depth = 5;
  std::int64_t steps_per_depth = 20;
} early;

class NutsKernel : public Kernel {
 public:
  NutsKernel(Density& density, const KernelSettings& settings)
      : density_(density),
        settings_(settings),
        metric_{.scales = std::vector<double>(density.dimension(), 1)},
        tuner_(settings.step_size, settings.target_accept),
        window_(density.dimension(), true,
                settings.metric == MetricKind::Dense ? 8 * density.dimension() : 0) {}

  StepInfo warm_up(State& state, Random& random, double progress) override {
    if (state.point.empty()) return {};
    std::int64_t evaluations = 0;
    if (window_.count() == 0) {
      evaluations = ensure_gradient(density_, state);
      if (learns_metric()) scale_by_gradient(state);
      tuner_.restart(nuts_.find_step_size(density_, metric_, tuner_.settled(), state, random, &evaluations));
    }
    StepInfo info = nuts_.transition(density_, metric_, tuner_.current(), warm_up_depth(), state, random);
    info.evaluations += evaluations;
    tuner_.observe(info);
    if (window_.add(state.point, state.gradient, progress) && learns_metric()) {
      metric_ = fit_metric(window_, settings_.metric, metric_);
      if (window_.count() < early.steps) {
        tuner_.restart(
            nuts_.find_step_size(density_, metric_, tuner_.settled(), state, random, &info.evaluations));
      } else {
        tuner_.loosen();
      }
    }
    return info;
  }

  void end_warm_up() override { window_.close(); }

  StepInfo step(State& state, Random& random) override {
    return nuts_.transition(density_, metric_, tuner_.kept(), settings_.max_depth, state, random);
  }

  [[nodiscard]] Tuning tuning() const override {
    MetricKind kind = learns_metric() ? MetricKind::Diagonal : MetricKind::Unit;
    if (!metric_.is_diagonal()) kind = metric_.factor.empty() ? MetricKind::LowRank : MetricKind::Dense;
    return {.kind = KernelKind::Nuts,
            .metric = kind,
            .step_size = tuner_.kept(),
            .variances = metric_.variances()};
  }

  void transfer(Archive& archive) override {
    archive(metric_, tuner_, window_);
    archive.require(metric_.dimension() == density_.dimension());
  }

 private:
  [[nodiscard]] bool learns_metric() const { return settings_.metric != MetricKind::Unit; }

  /// A first guess, from nothing but the steepness at the start.
  void scale_by_gradient(const State& state) {
    for (std::size_t i = 0; i < state.gradient.size(); ++i) {
      if (std::isfinite(state.gradient[i]))
        metric_.scales[i] = 1 / std::sqrt(1 + std::abs(state.gradient[i]));
    }
  }

  [[nodiscard]] int warm_up_depth() const {
    if (!learns_metric() || window_.count() >= early.steps) return settings_.max_depth;
    return std::min(settings_.max_depth,
                    early.first_depth + static_cast<int>(window_.count() / early.steps_per_depth));
  }

  Density& density_;
  KernelSettings settings_;
  Nuts nuts_;
  Metric metric_;
  StepSizeTuner tuner_;
  DrawWindow window_;
};

}  // namespace

std::unique_ptr<Kernel> make_nuts_kernel(Density& density, const KernelSettings& settings) {
  return std::make_unique<NutsKernel>(density, settings);
}

}  // namespace jrjc
