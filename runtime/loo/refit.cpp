// The predictive density is the ratio of the evidences with and without the observation. The mean of its
// likelihood over draws without it has a vast variance if it is an outlier, so the likelihood is brought in
// by powers, as in stepping-stone sampling (Xie, Lewis, Fan, Kuo and Chen 2011). Each power is as large as
// the draws of the last one allow.

#include "runtime/loo/refit.h"

#include <algorithm>
#include <cmath>

#include "jrjc/error.h"
#include "runtime/diagnostics/summary.h"
#include "runtime/generate/draw_points.h"

namespace jrjc::loo {
namespace {

constexpr struct RefitSettings {
  /// At each power.
  int warmup = 300, draws = 1000;
  /// The effective share of the draws that the weights of one step must leave.
  double least_share = 0.5;
  /// So many reach an observation that moves the posterior by about as many standard deviations.
  int most_steps = 60;
  /// Of one step. With less, its chain has not mixed.
  double least_ess = 30;
} settings;

/// The posterior with the observation's likelihood raised to `power`.
class Tempered final : public Density {
 public:
  Tempered(const SpaceModel& model, Likelihood& likelihood, std::size_t observation)
      : whole_(make_evaluator(model)),
        likelihood_(likelihood),
        observation_(observation),
        own_gradient_(whole_->dimension()) {}

  double power = 0;

  [[nodiscard]] std::size_t dimension() const override { return own_gradient_.size(); }
  double log_density(std::span<const double> point) override {
    const double whole = whole_->log_density(point);
    return std::isfinite(whole) ? tempered(whole, likelihood_.one(observation_, point)) : -HUGE_VAL;
  }
  double log_density_gradient(std::span<const double> point, std::span<double> gradient) override {
    const double whole = whole_->log_density_gradient(point, gradient);
    if (!std::isfinite(whole)) return -HUGE_VAL;
    const double own = likelihood_.one(observation_, point, own_gradient_);
    for (std::size_t i = 0; i < gradient.size(); ++i) gradient[i] -= (1 - power) * own_gradient_[i];
    return tempered(whole, own);
  }
  std::string explain_rejection(std::span<const double> point) override {
    return whole_->explain_rejection(point);
  }
  void bounds(std::span<const double> point, std::span<double> lower, std::span<double> upper) override {
    whole_->bounds(point, lower, upper);
  }
  [[nodiscard]] bool may_have_steps(std::size_t coordinate) const override {
    return whole_->may_have_steps(coordinate);
  }

 private:
  /// A term so low that rounding would swamp the difference counts as a rejection.
  [[nodiscard]] double tempered(double whole, double own) const {
    return std::isfinite(own) && own > -1e12 ? whole - (1 - power) * own : -HUGE_VAL;
  }

  std::unique_ptr<Evaluator> whole_;
  Likelihood& likelihood_;
  std::size_t observation_;
  std::vector<double> own_gradient_;
};

/// In units of the largest.
std::vector<double> weights_of(std::span<const double> terms, double step) {
  const double top = std::ranges::max(terms);
  std::vector<double> weights;
  for (const double term : terms) weights.push_back(std::exp(step * (term - top)));
  return weights;
}

bool is_even_enough(std::span<const double> terms, double step) {
  double sum = 0;
  double squares = 0;
  for (const double weight : weights_of(terms, step)) {
    sum += weight;
    squares += weight * weight;
  }
  return sum * sum >= settings.least_share * squares * static_cast<double>(terms.size());
}

}  // namespace

std::optional<Estimate> refit(const SpaceModel& model, Likelihood& likelihood, std::size_t observation,
                              std::span<const double> start, Random& random,
                              const std::atomic<bool>* interrupt) {
  Tempered density(model, likelihood, observation);
  std::vector<double> point(start.begin(), start.end());
  Estimate total{0, 0};
  for (int count = 0; count < settings.most_steps; ++count) {
    State state{point, density.log_density(point)};
    if (!std::isfinite(state.log_density)) break;
    const std::unique_ptr<Kernel> kernel = make_sweeping_kernel(density, model.bound->kernel);
    for (int i = 0; i < settings.warmup; ++i)
      kernel->warm_up(state, random, static_cast<double>(i) / settings.warmup);
    kernel->end_warm_up();
    std::vector<double> terms;
    for (int i = 0; i < settings.draws; ++i) {
      if (interrupt != nullptr && *interrupt) throw Interrupted();
      kernel->step(state, random);
      terms.push_back(likelihood.one(observation, state.point));
    }
    point = state.point;

    const double rest = 1 - density.power;
    double step = rest;
    while (step > 1e-12 && !is_even_enough(terms, step)) step *= 0.8;
    const std::vector<double> weights = weights_of(terms, step);
    const Summary summary = summarize(std::array{std::span<const double>(weights)});
    if (!(summary.ess_bulk >= settings.least_ess)) break;
    total = {total.value + step * std::ranges::max(terms) + std::log(summary.mean),
             std::hypot(total.mcse, summary.mcse / summary.mean)};
    if (step == rest) return total;
    density.power += step;
  }
  return std::nullopt;
}

}  // namespace jrjc::loo
