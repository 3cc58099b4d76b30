#include "runtime/search/necks.h"

#include <cmath>

#include "runtime/kernels/derived_density.h"
#include "runtime/kernels/kernel.h"
#include "runtime/search/climb.h"
#include "support/running_moments.h"

namespace jrjc::search {
namespace {

constexpr struct NeckSettings {
  /// Nothing is run unless a scale's score ends below this.
  double low_score = -2.5;
  /// Of NUTS. The second half is kept.
  int steps = 240, max_depth = 6;
  /// A climb from the last draw must fall by this many of the scale's standard deviations.
  double fall = 4;
} settings;

class Heights final : public DerivedDensity {
 public:
  explicit Heights(Landscape& landscape) : landscape_(landscape) {}

  [[nodiscard]] std::size_t dimension() const override { return landscape_.dimension(); }
  double log_density(std::span<const double> point) override { return landscape_.height(point); }
  double log_density_gradient(std::span<const double> point, std::span<double> gradient) override {
    return landscape_.height(point, gradient);
  }

 private:
  Landscape& landscape_;
};

}  // namespace

std::vector<Neck> find_necks(Landscape& landscape, std::span<const double> start, std::span<const double> top,
                             Random& random) {
  std::vector<std::size_t> suspects;
  for (std::size_t score = 0; score < top.size(); ++score) {
    if (landscape.coordinate(score).is_scale && top[score] < settings.low_score) suspects.push_back(score);
  }
  Heights heights(landscape);
  State state{.point = {start.begin(), start.end()}, .gradient = std::vector<double>(start.size())};
  state.log_density = landscape.height(state.point, state.gradient);
  if (suspects.empty() || !std::isfinite(state.log_density)) return {};

  const std::unique_ptr<Kernel> nuts =
      make_kernel(heights, {.kind = KernelKind::Nuts, .max_depth = settings.max_depth});
  std::vector<RunningMoments> moments(top.size());
  for (int step = 0; step < settings.steps; ++step) {
    nuts->warm_up(state, random, static_cast<double>(step) / settings.steps);
    for (const std::size_t score : suspects) {
      if (2 * step >= settings.steps) moments[score].add(state.point[score]);
    }
  }
  const std::optional<Peak> peak = climb(landscape, state.point, {});
  std::vector<Neck> necks;
  for (const std::size_t score : suspects) {
    const RunningMoments& own = moments[score];
    if (own.sd() > 0 && (peak ? peak->fit.mean[score] : top[score]) < own.mean - settings.fall * own.sd())
      necks.push_back({score, own.mean, own.sd()});
  }
  return necks;
}

}  // namespace jrjc::search
