#include "runtime/evidence/evidence_run.h"

#include <algorithm>
#include <cmath>

#include "runtime/evidence/bridge.h"
#include "runtime/kernels/metropolis.h"
#include "runtime/latent/latent_kernel.h"
#include "runtime/latent/transport.h"
#include "runtime/model/batch.h"
#include "runtime/search/proposal.h"
#include "support/whole_within.h"

namespace jrjc {
namespace {

constexpr struct BridgeSettings {
  /// However long the pilot, since every ratio is kept in memory and in checkpoints.
  std::int64_t most_draws = 50'000;
  /// A draw of the approximation costs one evaluation, and one of the kernel many. The two samples overlap
  /// most for the work if each gets a good share of it.
  std::int64_t fewest_proposals = 3, most_proposals = 48, evaluations_per_proposal = 3;
  /// At least this many are evaluated at once, which fills the vector lanes.
  std::int64_t batch = 32;
  /// How many runs share a model's code.
  double usual_runs = 4;
  /// A longer pilot run allows a latent fit more work.
  double usual_length = 1000;
  /// The first estimate from a latent fit has this share of the draws, since they are nearly independent.
  double latent_share = 0.12;
  /// Draws are planned with this margin, since the error that they are planned from is an estimate.
  double margin = 1.3;
} settings;

/// `fit` may be null. Unless it is frozen, a draw of it takes a Hessian.
std::int64_t proposals_after(const StepInfo& step, const LatentFit* fit) {
  if (fit != nullptr && fit->ratio_variance < 1) return 1;
  if (fit != nullptr && !fit->is_frozen) return settings.fewest_proposals;
  return std::clamp(step.evaluations / settings.evaluations_per_proposal, settings.fewest_proposals,
                    settings.most_proposals);
}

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
  owed_ = 0;
  const std::int64_t draws = std::min(pilot.draws(), settings.most_draws);
  extend(latent.fit() ? latent.fit()->repeats *
                            whole_within(settings.latent_share * static_cast<double>(draws), 100, draws)
                      : draws);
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

std::size_t EvidenceRun::group_size() const {
  const std::int64_t repeats = latent.fit() ? latent.fit()->repeats : 1;
  return static_cast<std::size_t>(repeats > 1 ? settings.fewest_proposals * repeats : 1);
}

void EvidenceRun::weigh_proposals(Random& random) {
  LearnedPosterior& posterior = pilot.posterior;
  Approximation& approximation = posterior.approximation();
  std::vector<double> log_proposals;
  std::vector<double> point(pilot.state.point.size());
  proposed_.clear();
  for (; owed_ > 0 || log_proposals.size() % group_size() != 0; --owed_) {
    log_proposals.push_back(log_proposals.size() % group_size() == 0
                                ? approximation.draw(random, point)
                                : dynamic_cast<Transport&>(approximation).draw_latent(random, point));
    // Non-centring can overflow far in its tails, where the posterior has nothing.
    if (std::isfinite(log_proposals.back())) proposed_.insert(proposed_.end(), point.begin(), point.end());
  }
  std::vector<double> log_densities(proposed_.size() / point.size());
  const double each =
      static_cast<double>(at_proposal_.size() + log_proposals.size()) / static_cast<double>(draws());
  evaluate(posterior.density(),
           {.points = proposed_,
            .log_densities = log_densities,
            .expected_points = settings.usual_runs * each * static_cast<double>(draws() + remaining_)});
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
                 {.effort = std::max(1.0, static_cast<double>(pilot.length()) / settings.usual_length)});
    if (!latent.fit()) return;
    adopt_latent_fit();
    settle(*latent.fit(), pilot.posterior, pilot.state, random);
    return begin(pilot.state, pilot.length());
  }
  if (!pilot.done()) return pilot.advance(random);
  LearnedPosterior& posterior = pilot.posterior;
  owed_ += proposals_after(posterior.step(pilot.state, random), latent.fit().get());
  if (!posterior.has_several_modes() && !latent.fit()) posterior.independence_step(pilot.state, random);
  at_posterior_.push_back(pilot.state.log_density - posterior.approximation().log_density(pilot.state.point));
  if (--remaining_ == 0 || owed_ >= settings.batch) weigh_proposals(random);
  if (remaining_ > 0) return;
  log_evidence_ = bridge_estimate(at_posterior_, at_proposal_, group_size());
  has_heavy_tail_ = jrjc::has_heavy_tail(at_posterior_, at_proposal_, log_evidence_.value);
}

void EvidenceRun::transfer(Archive& archive) {
  archive(search_);
  if (archive.loading()) adopt_mixture();
  latent.transfer(archive, pilot.posterior.density());
  if (archive.loading() && latent.fit()) adopt_latent_fit();
  archive(pilot, remaining_, owed_, at_posterior_, at_proposal_, log_evidence_.value, log_evidence_.mcse,
          has_heavy_tail_);
  archive.require(owed_ < settings.batch && owed_ >= -static_cast<std::int64_t>(group_size()) &&
                  at_proposal_.size() % group_size() == 0);
  archive.require(remaining_ >= 0 && (remaining_ == 0 || !pilot.state.point.empty()));
}

}  // namespace jrjc
