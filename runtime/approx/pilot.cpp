#include "runtime/approx/pilot.h"

#include <algorithm>
#include <utility>

namespace jrjc {
namespace {

constexpr struct PilotSettings {
  /// A fit needs the first number of draws, and more than the second are thinned to bound its cost.
  std::int64_t fewest_draws = 100;
  std::int64_t most_fitted_draws = 3000;
  /// Non-centring is tried if a fit's `ratio_sd` is above the first number, and kept if it leaves at most the
  /// second as a share of that.
  double ratio_sd_of_funnel = 0.4;
  double noncentred_share = 0.85;
  /// A posterior that makes a pilot start over has regions that are too narrow for the usual step of NUTS.
  double careful_target_accept = 0.95;
  /// It starts over if it has diverged and `ratio_sd` is above this, unless it is so short that any fit would
  /// be poor.
  double ratio_sd_to_retune = 3;
  std::int64_t least_length_to_retune = 300;
  /// Half of what a run is warned of, since the share goes on being counted while it samples.
  double divergences_to_retune = 0.005;
  /// Those came in spite of the margin that the tuner keeps, from a region that a run seldom enters.
  double target_accept_after_divergences = 0.99;
} settings;

std::unique_ptr<Kernel> kernel_for(const LearnedPosterior& posterior, bool is_first_tuning,
                                   bool has_diverged) {
  KernelSettings kernel = posterior.kernel_settings();
  if (!is_first_tuning) kernel.target_accept = std::max(kernel.target_accept, settings.careful_target_accept);
  if (has_diverged)
    kernel.target_accept = std::max(kernel.target_accept, settings.target_accept_after_divergences);
  return make_sweeping_kernel(posterior.working_density(), kernel);
}

}  // namespace

void Pilot::begin(State start, std::int64_t length) {
  state = std::move(start);
  length_ = length;
  if (posterior.is_given()) return kernel_.reset();
  has_diverged_ = has_diverged_ || needs_shorter_steps();
  may_noncentre_ = true;
  posterior.reset();
  search_.begin(length);
  state.point.empty() ? posterior.complete() : start_tuning();
}

bool Pilot::needs_shorter_steps() const {
  return !has_diverged_ && !posterior.is_given() &&
         posterior.unstable_share() > settings.divergences_to_retune;
}

void Pilot::start_tuning() {
  kernel_ = kernel_for(posterior, may_noncentre_, has_diverged_);
  step_ = 0;
  draws_diverged_ = false;
}

std::int64_t Pilot::draws() const { return std::max(length_, settings.fewest_draws); }

double Pilot::progress() const {
  return done() ? 1 : 2.0 / 3 * static_cast<double>(step_) / static_cast<double>(length_ + draws());
}

void Pilot::advance(Random& random) {
  if (!kernel_) return search(random);
  const std::int64_t step = step_++;
  if (step < length_) {
    kernel_->warm_up(state, random, static_cast<double>(step) / static_cast<double>(length_));
    return;
  }
  if (step == length_) kernel_->end_warm_up();
  const StepInfo info = kernel_->step(state, random);
  draws_diverged_ = draws_diverged_ || info.divergent;
  // The search may cost about as much as tuning and drawing.
  search_.allow(2 * info.evaluations);
  if ((step - length_) % (1 + (draws() - 1) / settings.most_fitted_draws) == 0) sample_.add(state);
  if (step_ == length_ + draws()) fit_first_mode(random);
}

void Pilot::fit_first_mode(Random& random) {
  const PosteriorSample sample = std::exchange(sample_, {});
  Fit fit = fit_posterior(sample, posterior.order());
  if (std::exchange(may_noncentre_, false) && !(fit.ratio_sd < settings.ratio_sd_of_funnel)) {
    Noncentring noncentring = fit_noncentring(sample);
    if (!noncentring.empty() && fit_posterior(noncentred(sample, noncentring), posterior.order()).ratio_sd <
                                    settings.noncentred_share * fit.ratio_sd) {
      noncentring.apply(state);
      kernel_.reset();
      posterior.reset(std::move(noncentring), std::move(fit.mixture));
      search_.begin(length_);
      return start_tuning();
    }
    if (fit.ratio_sd > settings.ratio_sd_to_retune && length_ >= settings.least_length_to_retune &&
        draws_diverged_) {
      search_.begin(length_);
      return start_tuning();
    }
  }
  weigh(fit, posterior.working_density(), random);
  posterior.add({std::move(fit), std::move(kernel_)});
}

void Pilot::search(Random& random) {
  switch (restarts ? search_.advance(posterior, random) : ModeSearch::Outcome::Finished) {
    case ModeSearch::Outcome::Searching: return;
    case ModeSearch::Outcome::Finished: posterior.noncentring().undo(state); return posterior.complete();
    case ModeSearch::Outcome::FoundDominantMode: state = search_.state(); return start_tuning();
    case ModeSearch::Outcome::NeedsPlainCoordinates:
      posterior.noncentring().undo(state);
      posterior.reset();
      return start_tuning();
  }
}

void Pilot::transfer(Archive& archive) {
  bool has_kernel = kernel_ != nullptr;
  archive(posterior, state, length_, step_, has_kernel, sample_, may_noncentre_, has_diverged_,
          draws_diverged_);
  if (archive.loading() && has_kernel) kernel_ = kernel_for(posterior, may_noncentre_, has_diverged_);
  if (has_kernel) archive(*kernel_);
  search_.transfer(archive, posterior);
  const std::size_t size = posterior.order().size();
  archive.require(length_ < 0
                      ? !has_kernel && !done()
                      : state.point.size() == size && sample_.fits(size) &&
                            (done() ? !has_kernel : size > 0 && (has_kernel || !posterior.modes().empty())));
  // A fit needs some draws.
  archive.require(
      step_ >= 0 &&
      (!has_kernel || std::ssize(sample_) * (1 + draws() / settings.most_fitted_draws) >= step_ - length_));
}

}  // namespace jrjc
