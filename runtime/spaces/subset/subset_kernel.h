#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "runtime/kernels/nuts.h"
#include "runtime/kernels/scale_tuner.h"
#include "runtime/spaces/family/size_kernels.h"
#include "runtime/spaces/subset/expansion.h"

namespace jrjc::family {

/// Steps within whatever subset a chain is at. NUTS takes its metric from the expansion, so it has one for a
/// member that it has never seen. Other kernels are tuned by size.
class SubsetKernel {
 public:
  /// Both must outlive it.
  SubsetKernel(const SubsetFamily& family, Subset& current);

  /// The kernels by size, which need no expansion.
  [[nodiscard]] SizeKernels& by_size() { return by_size_; }

  /// Called when the expansion or the scales change, and when warm-up ends. `settled` says that they changed
  /// little.
  void retune(bool settled);
  /// `marginal` is that of the current member, and `scales` are those of the shared coordinates. It learns
  /// from the step unless `progress` is 1.
  StepInfo step(const Expansion& expansion, const Marginal& marginal, std::span<const double> scales,
                Random& random, double progress);

  /// Whether warm-up is often far outside the expansion's Gaussian, as it is where logistic data separate.
  [[nodiscard]] bool has_heavy_tails() const { return has_heavy_tails_; }

  void transfer(Archive& archive) { archive(by_size_, tuner_, steps_, far_steps_, has_heavy_tails_); }

 private:
  void choose_coordinates(const Expansion& expansion, const Marginal& marginal,
                          std::span<const double> scales);

  const SubsetFamily* family_;
  Subset* current_;
  bool uses_expansion_;
  std::map<std::size_t, std::unique_ptr<Density>> densities_;
  SizeKernels by_size_;

  /// Step sizes are those for one dimension.
  StepSizeTuner tuner_;
  /// Under the present expansion.
  double steps_ = 0, far_steps_ = 0;
  bool has_heavy_tails_ = false;

  Nuts nuts_;
  Metric unit_;
  State whitened_;
  std::vector<std::size_t> positions_;
  std::vector<double> factor_, scales_, start_;
};

}  // namespace jrjc::family
