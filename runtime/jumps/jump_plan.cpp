#include "runtime/jumps/jump_plan.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace jrjc {
namespace {

constexpr struct PlanSettings {
  /// No pair is starved: its weight is at least this share of the greatest.
  double least_weight = 0.1;
  /// A pair that was hardly tried keeps the benefit of the doubt, as if it had met its target this often.
  double assumed_attempts = 3;
  /// What attempts that are bound by a step's cost may spend beyond it, since a step has overheads too.
  double free_evaluations = 16;
} settings;

/// Above what any space asks for.
constexpr double most_saved_attempts = 1000;

}  // namespace

JumpPlan::JumpPlan(std::vector<MoveKind> kinds)
    : kinds_(std::move(kinds)), weights_(kinds_.empty() ? 0 : kinds_[0].costs.size(), 1) {
  for (const MoveKind& kind : kinds_) tallies_.emplace_back(kind.names.size() + 1);
}

double JumpPlan::rounds() const {
  double rounds = 1;
  for (const MoveKind& kind : kinds_) {
    if (kind.attempts > kind.attempts_per_step)
      rounds = std::max(rounds, std::ceil(std::floor(kind.attempts) / kind.attempts_per_step));
  }
  return rounds;
}

void JumpPlan::count(std::size_t kind, const Attempt& attempt) {
  Tally& tally = attempt.move ? tallies_[kind][*attempt.move] : tallies_[kind].back();
  ++tally.attempts;
  if (!attempt.move) return;
  tally.accepts += attempt.decision.accepted ? 1 : 0;
  tally.invalid += attempt.decision.invalid ? 1 : 0;
  tally.probability_sum += attempt.decision.probability;
}

std::vector<double> JumpPlan::rates() const {
  std::vector<double> rates;
  for (const std::vector<Tally>& tallies : tallies_) {
    double accepted = 1;
    double attempts = 1;
    for (const Tally& tally : tallies) {
      accepted += tally.probability_sum;
      attempts += static_cast<double>(tally.attempts);
    }
    rates.push_back(accepted / attempts);
  }
  return rates;
}

std::vector<MoveCounts> JumpPlan::counts() const {
  std::vector<MoveCounts> counts;
  for (std::size_t kind = 0; kind < kinds(); ++kind) {
    for (std::size_t move = 0; attempts(kind) > 0 && move < kinds_[kind].names.size(); ++move) {
      const Tally& tally = tallies_[kind][move];
      counts.push_back({kinds_[kind].names[move], tally.attempts, tally.accepts, tally.invalid});
    }
  }
  return counts;
}

// Weights follow the root of the acceptances that an evaluation buys, since a pair that is seldom accepted
// may still be the only way to some model.
double JumpPlan::update_weights() {
  if (weights_.empty()) return 1;
  const MoveKind& kind = kinds_[0];
  for (std::size_t pair = 0; kind.target_accept > 0 && pair < weights_.size(); ++pair) {
    const Tally& forward = tallies_[0][2 * pair];
    const Tally& reverse = tallies_[0][2 * pair + 1];
    const double rate =
        (forward.probability_sum + reverse.probability_sum + settings.assumed_attempts * kind.target_accept) /
        (static_cast<double>(forward.attempts + reverse.attempts) + settings.assumed_attempts);
    weights_[pair] = std::sqrt(std::min(rate, kind.target_accept) / kind.costs[pair]);
  }
  const double greatest = std::ranges::max(weights_);
  for (double& weight : weights_) weight = std::fmax(weight / greatest, settings.least_weight);
  return std::inner_product(weights_.begin(), weights_.end(), kind.costs.begin(), 0.0) /
         std::accumulate(weights_.begin(), weights_.end(), 0.0);
}

void JumpPlan::update(std::span<const JumpDemand> demands, double step_cost) {
  const std::vector<double> accepted = rates();
  const double affordable = (settings.free_evaluations + step_cost) / update_weights();
  for (std::size_t kind = 0; kind < kinds(); ++kind) {
    const JumpDemand& demand = demands[kind];
    double wanted = demand.jumps / accepted[kind];
    if (kinds_[kind].is_bound_by_step) wanted = std::fmin(wanted, affordable);
    kinds_[kind].attempts = std::fmin(std::fmax(wanted, demand.fewest_attempts), demand.most_attempts);
    std::ranges::fill(tallies_[kind], Tally());
  }
}

void JumpPlan::transfer(Archive& archive) {
  for (std::size_t kind = 0; kind < kinds(); ++kind) {
    archive(kinds_[kind].attempts);
    archive.require(attempts(kind) >= 0 && attempts(kind) <= most_saved_attempts);
    for (Tally& tally : tallies_[kind])
      archive(tally.attempts, tally.accepts, tally.invalid, tally.probability_sum);
  }
  for (double& weight : weights_) archive(weight);
}

}  // namespace jrjc
