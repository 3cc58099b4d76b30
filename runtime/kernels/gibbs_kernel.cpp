#include <cmath>
#include <numbers>

#include "runtime/kernels/arms.h"
#include "runtime/kernels/draw_window.h"
#include "runtime/kernels/kernel_makers.h"

namespace jrjc {
namespace {

/// A Metropolis step with a wide Cauchy proposal. Without it, abscissae that were placed by one mode would
/// seldom lead warm-up to another.
void leap(Conditional conditional, double scale, Random& random) {
  constexpr double reach = 5;
  const double value = conditional.value() + reach * scale * std::tan(std::numbers::pi * random.uniform());
  const double log_density = conditional.log_density_at(value);
  if (log_density - conditional.log_density() > -random.exponential())
    conditional.move_to(value, log_density);
}

class GibbsKernel : public Kernel {
 public:
  explicit GibbsKernel(Density& density)
      : density_(density),
        centres_(density.dimension(), 0),
        scales_(density.dimension(), 1),
        window_(density.dimension(), false) {}

  StepInfo warm_up(State& state, Random& random, double progress) override {
    if (window_.count() == 0) centres_ = state.point;
    StepInfo info = step(state, random);
    for (std::size_t i = 0; i < scales_.size(); ++i) leap({density_, state, i, info}, scales_[i], random);
    if (window_.add(state.point, {}, progress)) {
      centres_ = window_.moments().means;
      window_.update_scales(scales_);
    }
    return info;
  }

  void end_warm_up() override { window_.close(); }

  StepInfo step(State& state, Random& random) override {
    if (scales_.empty()) return {};
    StepInfo info{.acceptance = 0};
    for (std::size_t i = 0; i < scales_.size(); ++i) {
      info.acceptance += arms_update({density_, state, i, info}, centres_[i], scales_[i], envelope_, random);
    }
    info.acceptance /= static_cast<double>(scales_.size());
    return info;
  }

  [[nodiscard]] Tuning tuning() const override {
    Tuning tuning{.kind = KernelKind::Gibbs, .metric = MetricKind::Diagonal, .step_size = 1};
    for (const double scale : scales_) tuning.variances.push_back(scale * scale);
    return tuning;
  }

  void transfer(Archive& archive) override {
    archive(centres_, scales_, window_);
    archive.require(centres_.size() == density_.dimension() && scales_.size() == density_.dimension());
  }

 private:
  Density& density_;
  /// The posterior's means and standard deviations, as warm-up saw them.
  std::vector<double> centres_;
  std::vector<double> scales_;
  DrawWindow window_;
  Envelope envelope_;
};

}  // namespace

std::unique_ptr<Kernel> make_gibbs_kernel(Density& density) { return std::make_unique<GibbsKernel>(density); }

}  // namespace jrjc
