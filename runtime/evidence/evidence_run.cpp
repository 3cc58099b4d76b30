#include "runtime/evidence/evidence_run.h"

#include <algorithm>
#include <cmath>

#include "runtime/evidence/bridge.h"
#include "runtime/kernels/metropolis.h"

namespace jrjc {
namespace {

constexpr struct BridgeSettings {
  /// However long the pilot, since every ratio is kept in memory and in checkpoints.
  std::int64_t most_draws = 50'000;
  /// A draw of the approximation costs one evaluation, and one of the kernel many.
  std::size_t proposals_per_draw = 3;
} settings;

}  // namespace

void EvidenceRun::begin(State start, std::int64_t length) {
  pilot.begin(std::move(start), length);
  log_evidence_ = pilot.done() ? Estimate{pilot.state.log_density, 0} : Estimate();
  close();
  extend(std::min(pilot.draws(), settings.most_draws));
}

double EvidenceRun::progress() const {
  const auto drawn = static_cast<double>(at_posterior_.size());
  return done() ? 1 : (3 * pilot.progress() + drawn / (drawn + static_cast<double>(remaining_))) / 4;
}

void EvidenceRun::advance(Random& random) {
  if (!pilot.done()) return pilot.advance(random);
  LearnedPosterior& posterior = pilot.posterior;
  posterior.step(pilot.state, random);
  if (!posterior.has_several_modes()) posterior.independence_step(pilot.state, random);
  at_posterior_.push_back(pilot.state.log_density - posterior.approximation().log_density(pilot.state.point));
  proposed_.resize(pilot.state.point.size());
  for (std::size_t i = 0; i < settings.proposals_per_draw; ++i) {
    const double log_proposal = posterior.approximation().draw(random, proposed_);
    // Non-centring can overflow far in its tails, where the posterior has nothing.
    at_proposal_.push_back(std::isfinite(log_proposal)
                               ? posterior.density().log_density(proposed_) - log_proposal
                               : minus_infinity);
  }
  if (--remaining_ == 0) log_evidence_ = bridge_estimate(at_posterior_, at_proposal_);
}

void EvidenceRun::transfer(Archive& archive) {
  archive(pilot, remaining_, at_posterior_, at_proposal_, log_evidence_.value, log_evidence_.mcse);
  archive.require(remaining_ >= 0 && (remaining_ == 0 || !pilot.state.point.empty()));
}

}  // namespace jrjc
