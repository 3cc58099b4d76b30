#include "runtime/kernels/scale_tuner.h"

#include <algorithm>
#include <cmath>

namespace jrjc {
namespace {

constexpr double first_gain = 2;
constexpr std::int64_t crossings_when_close = 20;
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
  const std::int64_t crossings = std::min(crossings_, crossings_when_close);
  restart(settled());
  crossings_ = crossings;
}

void ScaleTuner::observe(double acceptance) {
  const bool above = acceptance > target_;
  if (count_ > 0 && above != was_above_) ++crossings_;
  was_above_ = above;
  ++count_;
  const double gain = first_gain * std::pow(static_cast<double>(1 + crossings_), -0.75);
  current_ = std::clamp(current_ * std::exp(gain * (acceptance - target_)), 1 / extreme_size, extreme_size);
  // An average whose weights grow with the square of the count.
  log_settled_ += 3 / static_cast<double>(count_ + 2) * (std::log(current_) - log_settled_);
}

double ScaleTuner::settled() const { return count_ == 0 ? current_ : std::exp(log_settled_); }

}  // namespace jrjc
