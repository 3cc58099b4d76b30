#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "jrjc/summary.h"
#include "runtime/diagnostics/summary.h"
#include "runtime/kernels/state.h"

namespace jrjc {

/// Totals over the steps that one chain takes after warm-up.
struct SamplerHealth {
  std::int64_t steps = 0;
  std::int64_t evaluations = 0;
  std::int64_t hamiltonian_steps = 0;
  std::int64_t divergences = 0;
  std::int64_t max_depth_hits = 0;
  double acceptance_sum = 0;

  /// Running sums for the E-BFMI.
  double last_energy = 0;
  double energy_mean = 0;
  double energy_squares = 0;
  double energy_change_squares = 0;

  void add(const StepInfo& step);

  /// The energy Bayesian fraction of missing information (Betancourt 2016). It means nothing for a chain that
  /// jumps between models.
  [[nodiscard]] double ebfmi() const;

  void transfer(Archive& archive);
};

/// What went wrong in the kernels and what to do about it, a sentence or two for each problem. E-BFMI is
/// judged only if the chains stayed in `one_model`.
std::vector<Warning> sampler_warnings(std::span<const SamplerHealth> chains, bool one_model);

struct NamedSummary {
  std::string name;
  Summary summary;
};

/// One warning each for R-hat over 1.01 and for ESS under 100, naming the worst quantities.
std::vector<std::string> mixing_warnings(std::span<const NamedSummary> quantities);

}  // namespace jrjc
