#include <cmath>

#include "runtime/kernels/draw_window.h"
#include "runtime/kernels/fit_metric.h"
#include "runtime/kernels/kernel_makers.h"
#include "runtime/kernels/metropolis.h"
#include "runtime/kernels/scale_tuner.h"

namespace jrjc {
namespace {

constexpr struct RandomWalkSettings {
  /// Warm-up begins with sweeps that move one coordinate at a time. They reach the posterior and find each
  /// coordinate's scale far sooner than joint proposals do. A short warm-up has the smaller number.
  std::int64_t most_sweeps = 60;
  std::int64_t least_sweeps = 20;
  double last_sweep_progress = 0.4;
  /// A gain in log density that shows the chain to be still far from the posterior. The count of sweeps
  /// restarts.
  double great_climb = 20;
  /// A later step of warm-up holds a proposal for each dimension up to this, since a covariance needs that
  /// many.
  std::size_t most_proposals = 50;
} tuned;

/// The best proposal for a normal in d dimensions has this multiple of its scale, over the root of d.
constexpr double best_multiple = 2.38;

/// `count` steps as one.
template <class Step>
StepInfo repeat(std::size_t count, const Step& step) {
  StepInfo total{.acceptance = 0};
  for (std::size_t i = 0; i < count; ++i) {
    const StepInfo one = step();
    total.acceptance += one.acceptance / static_cast<double>(count);
    total.evaluations += one.evaluations;
  }
  return total;
}

class RandomWalkKernel : public Kernel {
 public:
  RandomWalkKernel(Density& density, const KernelSettings& settings, std::size_t repeats)
      : density_(density),
        size_(density.dimension()),
        repeats_(repeats),
        metric_{.scales = std::vector<double>(size_, settings.within_scale)},
        coordinate_tuners_(size_, ScaleTuner(settings.within_scale, coordinate_target_accept)),
        tuner_(1, settings.within_target_accept),
        window_(size_, false),
        noise_(size_),
        proposal_(size_) {}

  StepInfo warm_up(State& state, Random& random, double progress) override {
    return size_ == 0 ? StepInfo{} : repeat(repeats_, [&] { return learn(state, random, progress); });
  }

  void end_warm_up() override { window_.close(); }

  StepInfo step(State& state, Random& random) override {
    return size_ == 0 ? StepInfo{} : repeat(repeats_, [&] { return propose(scale_, state, random); });
  }

  [[nodiscard]] Tuning tuning() const override {
    return {.kind = KernelKind::RandomWalk,
            .metric = metric_.is_diagonal() ? MetricKind::Diagonal : MetricKind::Dense,
            .step_size = scale_,
            .variances = metric_.variances()};
  }

  void transfer(Archive& archive) override {
    archive(metric_, scale_, sweeps_, tuner_, window_);
    for (ScaleTuner& tuner : coordinate_tuners_) archive(tuner);
    archive.require(metric_.dimension() == size_);
  }

 private:
  [[nodiscard]] double best_scale() const { return best_multiple / std::sqrt(static_cast<double>(size_)); }

  StepInfo learn(State& state, Random& random, double progress) {
    if (sweeps_ < (progress < tuned.last_sweep_progress ? tuned.most_sweeps : tuned.least_sweeps))
      return sweep(state, random);
    const StepInfo total = repeat(std::min(size_, tuned.most_proposals), [&] {
      const StepInfo info = propose(tuner_.current(), state, random);
      tuner_.observe(info.acceptance);
      return info;
    });
    if (window_.add(state.point, {}, progress)) learn_covariance();
    scale_ = tuner_.settled();
    return total;
  }

  StepInfo propose(double scale, State& state, Random& random) {
    for (double& noise : noise_) noise = random.normal();
    metric_.correlate(noise_.data(), proposal_.data());
    for (std::size_t i = 0; i < size_; ++i)
      proposal_[i] = state.point[i] + scale * metric_.scales[i] * proposal_[i];
    const double log_density = density_.log_density(proposal_);
    const double acceptance =
        std::isfinite(log_density) ? acceptance_probability(log_density - state.log_density) : 0;
    if (random.uniform() < acceptance) state.move_to(proposal_, log_density);
    return {.acceptance = acceptance, .evaluations = 1};
  }

  StepInfo sweep(State& state, Random& random) {
    StepInfo info{.acceptance = 0};
    for (std::size_t i = 0; i < size_; ++i) {
      Conditional conditional(density_, state, i, info);
      ScaleTuner& tuner = coordinate_tuners_[i];
      const double value = conditional.value() + tuner.current() * random.normal();
      const double log_density = conditional.log_density_at(value);
      const double acceptance = acceptance_probability(log_density - state.log_density);
      if (log_density - state.log_density > tuned.great_climb) {
        sweeps_ = 0;
        tuner.restart(tuner.current());
      }
      if (random.uniform() < acceptance) conditional.move_to(value, log_density);
      tuner.observe(acceptance);
      info.acceptance += acceptance / static_cast<double>(size_);
      metric_.scales[i] = tuner.settled() / best_multiple;
    }
    ++sweeps_;
    scale_ = best_scale();
    tuner_.restart(scale_);
    return info;
  }

  /// The last covariance counts for a number of steps that grows with the dimension, which keeps the estimate
  /// of full rank.
  void learn_covariance() {
    const double prior_steps = 2 * static_cast<double>(size_ + 1);
    const double steps = static_cast<double>(window_.count()) / 2;
    metric_ = fit_covariance(window_, metric_, prior_steps / (prior_steps + steps));
    tuner_.loosen();
  }

  Density& density_;
  std::size_t size_, repeats_;
  Metric metric_;
  double scale_ = 1;
  std::int64_t sweeps_ = 0;
  std::vector<ScaleTuner> coordinate_tuners_;
  ScaleTuner tuner_;
  DrawWindow window_;
  std::vector<double> noise_;
  std::vector<double> proposal_;
};

}  // namespace

std::unique_ptr<Kernel> make_random_walk_kernel(Density& density, const KernelSettings& settings,
                                                std::size_t repeats) {
  return std::make_unique<RandomWalkKernel>(density, settings, repeats);
}

}  // namespace jrjc
