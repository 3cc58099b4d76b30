#include "runtime/diagnostics/sampler_health.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <cmath>

namespace jrjc {
namespace {

constexpr double least_ebfmi = 0.3;
constexpr std::int64_t least_steps_to_judge = 100;
constexpr double greatest_rhat = 1.01;
constexpr double least_ess = 100;
/// A few long trajectories cost little, and bias nothing.
constexpr double tolerated_share_at_max_depth = 0.01;
/// Jumps into a model reach where its trajectories diverge, so rare divergences hide little of its mass.
constexpr double tolerated_divergences_in_space = 0.002;
constexpr double least_acceptance = 0.01;

std::string share_of(std::int64_t count, std::int64_t total) {
  return fmt::format("{} of {} transitions ({:.3g}%)", count, total,
                     100 * static_cast<double>(count) / static_cast<double>(total));
}

struct Offender {
  const std::string* name;
  double value;
};

/// `a (1.3), b (1.1), c (1.05) and 7 more`, from the first of `offenders`.
std::string name_first(const std::vector<Offender>& offenders, int decimals) {
  constexpr std::size_t most_named = 3;
  std::vector<std::string> names;
  for (std::size_t i = 0; i < std::min(most_named, offenders.size()); ++i) {
    names.push_back(fmt::format("{} ({:.{}f})", *offenders[i].name, offenders[i].value, decimals));
  }
  const std::size_t others = offenders.size() - names.size();
  return fmt::format("{}{}", fmt::join(names, ", "), others > 0 ? fmt::format(" and {} more", others) : "");
}

}  // namespace

void SamplerHealth::add(const StepInfo& step) {
  ++steps;
  evaluations += step.evaluations;
  acceptance_sum += step.acceptance;
  if (!step.hamiltonian) return;
  divergences += step.divergent ? 1 : 0;
  max_depth_hits += step.reached_max_depth ? 1 : 0;
  if (hamiltonian_steps++ > 0) energy_change_squares += std::pow(step.energy - last_energy, 2);
  last_energy = step.energy;
  const double deviation = step.energy - energy_mean;
  energy_mean += deviation / static_cast<double>(hamiltonian_steps);
  energy_squares += deviation * (step.energy - energy_mean);
}

double SamplerHealth::ebfmi() const {
  return energy_squares > 0 ? energy_change_squares / energy_squares : undefined;
}

void SamplerHealth::transfer(Archive& archive) {
  archive(steps, evaluations, hamiltonian_steps, divergences, max_depth_hits, acceptance_sum, last_energy,
          energy_mean, energy_squares, energy_change_squares);
}

std::vector<Warning> sampler_warnings(std::span<const SamplerHealth> chains, bool one_model) {
  SamplerHealth total;
  std::vector<double> low_ebfmi;
  std::size_t stuck_chains = 0;
  for (const SamplerHealth& chain : chains) {
    total.hamiltonian_steps += chain.hamiltonian_steps;
    total.divergences += chain.divergences;
    total.max_depth_hits += chain.max_depth_hits;
    if (chain.steps < least_steps_to_judge) continue;
    if (one_model && chain.ebfmi() < least_ebfmi) low_ebfmi.push_back(chain.ebfmi());
    if (chain.acceptance_sum < least_acceptance * static_cast<double>(chain.steps)) ++stuck_chains;
  }

  std::vector<Warning> warnings;
  const auto is_over = [&](std::int64_t count, double share) {
    return static_cast<double>(count) > share * static_cast<double>(total.hamiltonian_steps);
  };
  if (total.divergences > 0) {
    const bool serious = one_model || is_over(total.divergences, tolerated_divergences_in_space);
    warnings.push_back(
        {fmt::format("{} diverged, {}. Declare bounds wherever the density ends, tighten weak priors, or "
                     "raise --target-accept towards 0.99.",
                     share_of(total.divergences, total.hamiltonian_steps),
                     serious ? "so part of the posterior may be missed and the estimates biased"
                             : "which is few, but may bias the far tails of a parameter"),
         serious});
  }
  if (is_over(total.max_depth_hits, tolerated_share_at_max_depth)) {
    warnings.push_back(
        {fmt::format(
             "{} stopped at the greatest tree depth, which slows mixing but biases nothing. Lengthen "
             "--warmup or raise --max-depth, and look for parameters that the data identify only together.",
             share_of(total.max_depth_hits, total.hamiltonian_steps)),
         true});
  }
  if (!low_ebfmi.empty()) {
    warnings.push_back(
        {fmt::format(
             "E-BFMI is under {} in {} of {} chains (least {:.2f}), so the tails may be poorly explored. "
             "Give scale parameters priors with lighter tails.",
             least_ebfmi, low_ebfmi.size(), chains.size(), std::ranges::min(low_ebfmi)),
         true});
  }
  if (stuck_chains > 0) {
    warnings.push_back(
        {fmt::format(
             "{} of {} chains accepted under 1% of their proposals within a model. Lengthen --warmup, "
             "or narrow --width.",
             stuck_chains, chains.size()),
         true});
  }
  return warnings;
}

std::vector<std::string> mixing_warnings(std::span<const NamedSummary> quantities) {
  std::vector<Offender> by_rhat;
  std::vector<Offender> by_ess;
  for (const auto& [name, summary] : quantities) {
    if (summary.rhat > greatest_rhat) by_rhat.push_back({&name, summary.rhat});
    const double ess = std::fmin(summary.ess_bulk, summary.ess_tail);
    if (ess < least_ess) by_ess.push_back({&name, ess});
  }
  std::ranges::sort(by_rhat, std::greater(), &Offender::value);
  std::ranges::sort(by_ess, std::less(), &Offender::value);

  std::vector<std::string> warnings;
  if (!by_rhat.empty()) {
    warnings.push_back(
        fmt::format("R-hat is over {} for {}: the chains do not agree yet. Lengthen --warmup and --samples; "
                    "if it stays high, the "
                    "posterior may have separate modes.",
                    greatest_rhat, name_first(by_rhat, 3)));
  }
  if (!by_ess.empty()) {
    warnings.push_back(fmt::format(
        "ESS is under {} for {}: too few independent draws to trust the estimates. Raise --samples.",
        least_ess, name_first(by_ess, 0)));
  }
  return warnings;
}

}  // namespace jrjc
