#pragma once

#include <doctest/doctest.h>
#include <cmath>
#include <functional>
#include <limits>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "runtime/diagnostics/summary.h"
#include "runtime/kernels/kernel.h"
#include "runtime/kernels/start.h"

namespace jrjc::test {

inline constexpr double infinity = std::numeric_limits<double>::infinity();

/// A density given by a function that returns its logarithm and writes its gradient.
class Formula : public Density {
 public:
  using Function = std::function<double(const double* x, double* gradient)>;

  Formula(std::size_t dimension, Function function) : function_(std::move(function)), unused_(dimension) {}

  [[nodiscard]] std::size_t dimension() const override { return unused_.size(); }
  double log_density(std::span<const double> point) override { return log_density_gradient(point, unused_); }
  double log_density_gradient(std::span<const double> point, std::span<double> gradient) override {
    ++evaluations;
    const double value = function_(point.data(), gradient.data());
    return std::isnan(value) ? -infinity : value;
  }
  std::string explain_rejection(std::span<const double> point) override {
    return "model.stan:3:5: x is " + std::to_string(point[0]);
  }
  void bounds(std::span<const double> /*point*/, std::span<double> lower, std::span<double> upper) override {
    std::ranges::fill(lower, lower_bound);
    std::ranges::fill(upper, upper_bound);
  }
  [[nodiscard]] bool may_have_steps(std::size_t /*coordinate*/) const override { return suspect; }

  double lower_bound = -infinity;
  double upper_bound = infinity;
  bool suspect = false;
  std::int64_t evaluations = 0;

 private:
  Function function_;
  std::vector<double> unused_;
};

/// A normal with mean zero, the given standard deviations, and one correlation for every pair.
inline Formula correlated_normal(const std::vector<double>& sds, double correlation) {
  const std::size_t size = sds.size();
  return {size, [=](const double* x, double* gradient) {
            const double* sd = sds.data();
            double sum = 0, value = 0;
            for (std::size_t i = 0; i < size; ++i) sum += x[i] / sd[i];
            const double shared = sum * correlation / (1 + (static_cast<double>(size) - 1) * correlation);
            for (std::size_t i = 0; i < size; ++i) {
              gradient[i] = (shared - x[i] / sd[i]) / (1 - correlation) / sd[i];
              value += x[i] * gradient[i] / 2;
            }
            return value;
          }};
}

/// One chain, warmed up and run.
struct Run {
  Run(Density& density, const KernelSettings& settings, int warm_up, int draws, std::uint64_t seed = 1) {
    Random random(seed, 1);
    State state = find_start(density, random, needs(settings).gradient);
    const auto kernel = make_kernel(density, settings);
    for (int i = 0; i < warm_up; ++i)
      evaluations += kernel->warm_up(state, random, static_cast<double>(i) / warm_up).evaluations;
    kernel->end_warm_up();
    tuning = kernel->tuning();
    for (int i = 0; i < draws; ++i) {
      steps.push_back(kernel->step(state, random));
      evaluations += steps.back().evaluations;
      points.push_back(state.point);
    }
  }

  [[nodiscard]] Summary summary(const std::function<double(const double*)>& quantity) const {
    std::vector<double> series;
    for (const auto& point : points) series.push_back(quantity(point.data()));
    return summarize(std::vector<std::span<const double>>{series});
  }

  /// Checks the mean of a quantity within four standard errors, and that the chain mixes.
  void check_mean(const std::function<double(const double*)>& quantity, double exact,
                  double least_ess = 200) const {
    const Summary found = summary(quantity);
    CHECK_MESSAGE(std::abs(found.mean - exact) < 4 * found.mcse, found.mean, " +- ", found.mcse, " is not ",
                  exact);
    CHECK(found.ess_bulk > least_ess);
  }

  [[nodiscard]] double mean_over_steps(auto field) const {
    double sum = 0;
    for (const StepInfo& step : steps) sum += static_cast<double>(step.*field);
    return sum / static_cast<double>(steps.size());
  }

  Tuning tuning;
  std::int64_t evaluations = 0;
  std::vector<StepInfo> steps;
  std::vector<std::vector<double>> points;
};

}  // namespace jrjc::test
