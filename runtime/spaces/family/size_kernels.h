#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>

#include "runtime/jumps/space_chain.h"
#include "runtime/kernels/kernel.h"

namespace jrjc::family {

/// The steps that a family's chain takes within its first member, before it jumps.
inline constexpr std::int64_t settling_steps = 80;
/// Those of a family's warm-up. The first are short, since they follow a chain that is far from the mass.
std::vector<Stage> adaptation_windows(std::int64_t warmup);

/// A kernel for each size that a chain reaches, which adapts whenever warm-up finds the chain there.
class SizeKernels {
 public:
  /// `density_of` gives the density of a size, or null if there is none. It must last as long as this.
  SizeKernels(const KernelSettings& settings, std::function<Density*(std::size_t)> density_of)
      : settings_(settings), density_of_(std::move(density_of)) {}

  StepInfo warm_up(std::size_t size, State& state, Random& random, double progress);
  void end_warm_up();
  StepInfo step(std::size_t size, State& state, Random& random) {
    return at(size).kernel->step(state, random);
  }

  /// The steps of warm-up that were taken at `size`.
  [[nodiscard]] std::int64_t experience(std::size_t size) const;
  [[nodiscard]] Tuning tuning(std::size_t size) { return at(size).kernel->tuning(); }

  void transfer(Archive& archive);

 private:
  struct Entry {
    std::unique_ptr<Kernel> kernel;
    std::int64_t experience = 0;
  };

  Entry& at(std::size_t size);

  KernelSettings settings_;
  std::function<Density*(std::size_t)> density_of_;
  std::map<std::size_t, Entry> entries_;
  bool warmed_up_ = false;
};

}  // namespace jrjc::family
