#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "runtime/kernels/kernel.h"

namespace jrjc {

/// A chain after the first steps of its warm-up.
struct StartedChain {
  std::unique_ptr<Kernel> kernel;
  State state;
  std::int64_t steps = 0;
  /// From all starts together.
  std::int64_t evaluations = 0;
};

/// Begins a warm-up of `warmup` steps from a few starts, and returns the first chain unless another finds a
/// region with far more mass. So a chain is seldom trapped in a mode that does not matter, while modes that
/// do are still found by different chains and show in R-hat.
StartedChain multi_start(Density& density, const KernelSettings& settings, std::int64_t warmup,
                         const std::function<State()>& start, Random& random);

}  // namespace jrjc
