#pragma once

#include <memory>

#include "runtime/kernels/kernel.h"

namespace jrjc {

/// As `make_kernel`, but one step goes about as far whatever the kernel: that of the random walk is two
/// proposals for each coordinate.
std::unique_ptr<Kernel> make_thorough_kernel(Density& density, const KernelSettings& settings);

}  // namespace jrjc
