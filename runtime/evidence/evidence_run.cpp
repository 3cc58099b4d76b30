#include "runtime/evidence/evidence_run.h"

#include <algorithm>
#include <cmath>

#include "runtime/evidence/bridge.h"
#include "runtime/kernels/metropolis.h"
#include "runtime/latent/latent_kernel.h"
#include "runtime/model/batch.h"
#include "runtime/search/proposal.h"
#include "support/whole_within.h"

namespace jrjc {
namespace {

constexpr struct BridgeSettings {
  /// However long the pilot, since every ratio is kept in memory and in checkpoints.
  std::int64_t most_draws = 50'000;
  /// A draw of the approximation costs one evaluation, and one of the kernel many, unless a latent fit is
  /// close.
  std::size_t proposals_per_draw = 3;
  /// The proposals for this many draws are evaluated at once, which fills the vector lanes.
  std::int64_t draws_per_batch = 16;
  /// How many runs share a model's code.
  double usual_runs = 4;
  /// A longer pilot run allows a latent fit more work.
  double usual_length = 1000;
  /// The first estimate from a latent fit has this share of the draws, since they are nearly independent.
  double latent_share = 0.12;
  /// Draws are planned with this margin, since the error that they are planned from is an estimate.
  double margin = 1.3;
} settings;

}  // namespace

EvidenceRun::EvidenceRun(Density& density, const KernelSettings& kernel, std::vector<std::size_t> order,
                         SearchHandle search)
    : pilot({density, kernel, std::move(order)}), search_(std::move(search)) {
  pilot.restarts = search_.may_have_unsought_modes();
}

void EvidenceRun::adopt_mixture() {
  if (!search_.has_mixture()) return;
  latent.decline();
  LearnedPosterior& posterior = pilot.posterior;
  const search::Result& found = search_.result();
  PosteriorSample sample;
  for (const std::vector<double>& start : found.starts) sample.add({start});
  posterior.adopt({make_proposal(search_.problem(), found),
                   make_mixture_kernel(search_.problem(), found, posterior.density()),
                   fit_posterior(sample, posterior.order()).mixture});
}

void EvidenceRun::begin(State start, std::int64_t length) {
  pilot.begin(std::move(start), length);
  log_evidence_ = pilot.done() ? Estimate{pilot.state.log_density, 0} : Estimate();
  close();
  const std::int64_t draws = std::min(pilot.draws(), settings.most_draws);
  extend(latent.fit() ? whole_within(settings.latent_share * static_cast<double>(draws), 100, draws) : draws);
}

void EvidenceRun::adopt_latent_fit() {
  LearnedPosterior& posterior = pilot.posterior;
  posterior.adopt(make_latent_posterior(posterior.density(), latent.fit(), posterior.order(),
                                        posterior.kernel_settings()));
}

void EvidenceRun::refine(double target, std::int64_t most_draws) {
  const std::int64_t left = std::min(most_draws, settings.most_draws) - draws();
  if (!(log_evidence_.mcse > target) || left <= 0) return;
  const double growth = settings.margin * std::pow(log_evidence_.mcse / target, 2);
  extend(whole_within((growth - 1) * static_cast<double>(draws()), 1, left));
}

double EvidenceRun::progress() const {
  const auto drawn = static_cast<double>(at_posterior_.size());
  const double learned = search_.is_waiting() ? search_.progress() : pilot.progress();
  return done() ? 1 : (3 * learned + drawn / (drawn + static_cast<double>(remaining_))) / 4;
}

void EvidenceRun::weigh_proposals(Random& random) {
  LearnedPosterior& posterior = pilot.posterior;
  const std::size_t each = latent.fit() && latent.fit()->misfit < 1 ? 1 : settings.proposals_per_draw;
  const std::size_t size = pilot.state.point.size();
  std::vector<double> log_proposals;
  proposed_.clear();
  for (std::size_t i = at_proposal_.size(); i < each * at_posterior_.size(); ++i) {
    proposed_.resize(proposed_.size() + size);
    log_proposals.push_back(posterior.approximation().draw(random, std::span(proposed_).last(size)));
    // Non-centring can overflow far in its tails, where the posterior has nothing.
    if (!std::isfinite(log_proposals.back())) proposed_.resize(proposed_.size() - size);
  }
  std::vector<double> log_densities(proposed_.size() / size);
  evaluate(posterior.density(), {.points = proposed_,
                                 .log_densities = log_densities,
                                 .expected_points = settings.usual_runs * static_cast<double>(each) *
                                                    static_cast<double>(draws() + remaining_)});
  auto next = log_densities.begin();
  for (const double log_proposal : log_proposals)
    at_proposal_.push_back(std::isfinite(log_proposal) ? *next++ - log_proposal : minus_infinity);
}

void EvidenceRun::advance(Random& random) {
  if (search_.is_waiting()) {
    if (!search_.poll()) return;
    adopt_mixture();
    search_.place(pilot.posterior.density(), pilot.state);
    return pilot.begin(pilot.state, pilot.length());
  }
  if (latent.is_pending() && !pilot.done()) {
    latent.learn(pilot.posterior.density(),
                 std::max(1.0, static_cast<double>(pilot.length()) / settings.usual_length));
    if (!latent.fit()) return;
    adopt_latent_fit();
    settle(pilot.posterior, pilot.state, random);
    return begin(pilot.state, pilot.length());
  }
  if (!pilot.done()) return pilot.advance(random);
  LearnedPosterior& posterior = pilot.posterior;
  posterior.step(pilot.state, random);
  if (!posterior.has_several_modes() && !latent.fit()) posterior.independence_step(pilot.state, random);
  at_posterior_.push_back(pilot.state.log_density - posterior.approximation().log_density(pilot.state.point));
  if (--remaining_ == 0 || draws() % settings.draws_per_batch == 0) weigh_proposals(random);
  if (remaining_ > 0) return;
  log_evidence_ = bridge_estimate(at_posterior_, at_proposal_);
  has_heavy_tail_ = jrjc::has_heavy_tail(at_posterior_, at_proposal_, log_evidence_.value);
}

void EvidenceRun::transfer(Archive& archive) {
  archive(search_);
  if (archive.loading()) adopt_mixture();
  latent.transfer(archive, pilot.posterior.density());
  if (archive.loading() && latent.fit()) adopt_latent_fit();
  archive(pilot, remaining_, at_posterior_, at_proposal_, log_evidence_.value, log_evidence_.mcse,
          has_heavy_tail_);
  archive.require(remaining_ >= 0 && (remaining_ == 0 || !pilot.state.point.empty()));
}

}  // namespace jrjc
