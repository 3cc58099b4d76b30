#include "runtime/approx/thorough_kernel.h"

namespace jrjc {
namespace {

class RepeatedKernel final : public Kernel {
 public:
  RepeatedKernel(std::unique_ptr<Kernel> kernel, std::size_t repeats)
      : kernel_(std::move(kernel)), repeats_(repeats) {}

  StepInfo warm_up(State& state, Random& random, double progress) override {
    return repeat([&] { return kernel_->warm_up(state, random, progress); });
  }
  StepInfo step(State& state, Random& random) override {
    return repeat([&] { return kernel_->step(state, random); });
  }
  void end_warm_up() override { kernel_->end_warm_up(); }
  [[nodiscard]] Tuning tuning() const override { return kernel_->tuning(); }
  void transfer(Archive& archive) override { kernel_->transfer(archive); }

 private:
  template <class Step>
  [[nodiscard]] StepInfo repeat(const Step& step) const {
    StepInfo total{.acceptance = 0};
    for (std::size_t i = 0; i < repeats_; ++i) {
      const StepInfo one = step();
      total.acceptance += one.acceptance / static_cast<double>(repeats_);
      total.evaluations += one.evaluations;
    }
    return total;
  }

  std::unique_ptr<Kernel> kernel_;
  std::size_t repeats_;
};

}  // namespace

std::unique_ptr<Kernel> make_thorough_kernel(Density& density, const KernelSettings& settings) {
  std::unique_ptr<Kernel> kernel = make_kernel(density, settings);
  if (settings.kind != KernelKind::RandomWalk || density.dimension() == 0) return kernel;
  return std::make_unique<RepeatedKernel>(std::move(kernel), 2 * density.dimension());
}

}  // namespace jrjc
