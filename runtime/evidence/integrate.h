#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "jrjc/summary.h"
#include "runtime/kernels/kernel.h"
#include "runtime/search/shared_search.h"

namespace jrjc {

struct IntegrationOptions {
  /// The density must have what `needs(kernel)` names, and `log_density`.
  KernelSettings kernel;
  /// Where a run starts. If it is empty, at a random point where the density is finite.
  std::function<State(Density&, Random&)> start;
  SearchHandle search{};

  /// Integrals that differ in either have independent errors, and are independent of every chain.
  std::uint64_t seed = 0;
  std::uint64_t stream = 0;
  /// The result does not depend on it.
  std::size_t threads = 1;
  /// Once it is set, Interrupted is thrown.
  const std::atomic<bool>* interrupt = nullptr;

  /// Independent runs, whose agreement is checked, and the steps in each stage of one: tuning, fitting and
  /// bridge sampling.
  std::size_t runs = 4;
  std::int64_t length = 1000;
  /// If it is positive, the runs go on until the MCSE is no larger, the weights have no heavy tail and few
  /// transitions diverge, or they have taken `budget` times the steps of their first estimate. To miss it is
  /// no reason for doubt.
  double target_mcse = 0;
  double budget = 16;
};

struct Integral {
  Estimate log_value;
  /// Empty if it can be trusted. Otherwise why not, to follow "The estimate ": `differs between independent
  /// runs`.
  std::string doubt;
  /// Whether the runs' own restarts found several modes.
  bool has_several_modes = false;
};

/// The log integral of a density over its unconstrained coordinates, by bridge sampling. The support may end
/// anywhere. `make_density` is called once for each run, on this thread. Throws InputError if no point with a
/// finite density is found.
Integral integrate(const std::function<std::unique_ptr<Density>()>& make_density,
                   const IntegrationOptions& options);

}  // namespace jrjc
