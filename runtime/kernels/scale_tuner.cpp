#include "runtime/kernels/scale_tuner.h"

#include <algorithm>
#include <cmath>

namespace jrjc {
namespace {

constexpr struct TunerSettings {
  /// The gain starts at the first number, and falls with this power of the number of changes of sign.
  double first_gain = 2;
  double decay = 0.75;
  /// A tuner that is loosened has the gain that it had after this many.
  std::int64_t crossings_when_close = 20;

  /// Later than this after a restart, a divergence is put down to the posterior and not to unfinished tuning.
  double settling_steps = 120;
  /// This rate of divergences, measured over at least the steps that hold one, shortens the step by the root
  /// of 2.
  double tolerated_divergence_rate = 0.001;
  /// Shorter steps would cost too much where divergences have another cause, such as an undeclared bound.
  double least_safety_factor = 0.35;
} settings;

/// Keeps the size finite where every proposal is accepted, or none.
constexpr double extreme_size = 1e100;

}  // namespace

ScaleTuner::ScaleTuner(double step_size, double target) : target_(target) { restart(step_size); }

void ScaleTuner::restart(double step_size) {
  count_ = crossings_ = 0;
  current_ = step_size;
  log_settled_ = std::log(step_size);
}

void ScaleTuner::loosen() {
  const std::int64_t crossings = std::min(crossings_, settings.crossings_when_close);
  restart(settled());
  crossings_ = crossings;
}

void ScaleTuner::observe(double acceptance) {
  const bool above = acceptance > target_;
  if (count_ > 0 && above != was_above_) ++crossings_;
  was_above_ = above;
  ++count_;
  const double gain = settings.first_gain * std::pow(static_cast<double>(1 + crossings_), -settings.decay);
  current_ = std::clamp(current_ * std::exp(gain * (acceptance - target_)), 1 / extreme_size, extreme_size);
  // An average whose weights grow with the square of the count.
  log_settled_ += 3 / static_cast<double>(count_ + 2) * (std::log(current_) - log_settled_);
}

double ScaleTuner::settled() const { return count_ == 0 ? current_ : std::exp(log_settled_); }

void StepSizeTuner::restart(double step_size) {
  scale_.restart(kept_ = step_size);
  steps_ = divergences_ = 0;
}

void StepSizeTuner::observe(const StepInfo& step) {
  scale_.observe(step.acceptance);
  if (++steps_ > settings.settling_steps && step.divergent) ++divergences_;
  const double tolerated = std::max(1.0, settings.tolerated_divergence_rate * steps_);
  kept_ = settled() * std::max(settings.least_safety_factor, 1 / std::sqrt(1 + divergences_ / tolerated));
}

}  // namespace jrjc
