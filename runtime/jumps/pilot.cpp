#include "runtime/jumps/pilot.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "runtime/approx/fit_warp.h"
#include "runtime/approx/scout.h"
#include "runtime/approx/thorough_kernel.h"
#include "runtime/evidence/bridge.h"

namespace jrjc {
namespace {

constexpr std::int64_t fewest_draws = 100;
/// A longer stage is thinned to this many points for the fit, and cut to that many for the bridge.
constexpr std::int64_t most_fitted_draws = 3000;
constexpr std::int64_t most_bridged_draws = 50'000;
/// Draws of the approximation cost one evaluation each, and those of the kernel many.
constexpr int proposals_per_draw = 3;

/// A warp is sought if the misfit is above the first, and kept if it leaves at most the second share of it.
constexpr double misfit_of_funnel = 0.4;
constexpr double warped_misfit_share = 0.85;

constexpr std::int64_t scout_tuning_steps = 120;
constexpr std::int64_t scout_draws = 120;
/// Scouts that cost less than tuning and collecting did go on this many times as long.
constexpr std::int64_t funded_patience = 6;
constexpr std::size_t most_modes = 40;
constexpr std::int64_t most_relocations = 2;
/// Log ratios to the mass that is known. A mode below the first is ignored. One above the second is not left
/// in the warp of another, and one above the third gets a full tuning.
constexpr double negligible_mode = -7;
constexpr double rival_mode = -2;
constexpr double dominant_mode = 3;

}  // namespace

Pilot::Pilot(Density& density, const KernelSettings& settings, std::vector<std::size_t> order)
    : density_(&density),
      warped_(std::make_unique<WarpedDensity>(density)),
      settings_(settings),
      order_(std::move(order)) {}

void Pilot::begin(State start, std::int64_t effort) {
  state_ = std::move(start);
  effort_ = effort;
  modes_ = {};
  warped_->warp = {};
  may_warp_ = true;
  scouts_in_vain_ = scouting_budget_ = relocations_ = steps_ = divergences_ = 0;
  if (!order_.empty()) return start_tuning();
  approximation_ = Mixture({}, {Gaussian()});
  log_evidence_ = {state_.log_density, 0};
  enter(Stage::Done);
}

std::unique_ptr<Kernel> Pilot::new_kernel() const {
  return make_thorough_kernel(working_density(), settings_);
}

void Pilot::enter(Stage stage) {
  stage_ = stage;
  step_ = 0;
  sample_ = {};
}

std::int64_t Pilot::stage_draws() const {
  const std::int64_t draws = std::max(effort_, fewest_draws);
  return stage_ == Stage::Bridging ? std::min(draws, most_bridged_draws) : draws;
}

double Pilot::progress() const {
  const double within = stage_ == Stage::Scouting || done()
                            ? 0
                            : std::min(1.0, static_cast<double>(step_) / static_cast<double>(stage_draws()));
  return (static_cast<double>(stage_) + within) / static_cast<double>(Stage::Done);
}

double Pilot::divergent_share() const {
  return static_cast<double>(divergences_) / static_cast<double>(std::max<std::int64_t>(steps_, 1));
}

void Pilot::advance(Random& random) {
  switch (stage_) {
    case Stage::Tuning: tune(random); break;
    case Stage::Collecting: collect(random); break;
    case Stage::Scouting: scout(random); break;
    case Stage::Bridging: bridge(random); break;
    case Stage::Done: break;
  }
}

void Pilot::start_tuning() {
  kernel_ = new_kernel();
  scouting_budget_ = 0;
  enter(Stage::Tuning);
}

void Pilot::tune(Random& random) {
  if (step_ < effort_) {
    kernel_->warm_up(state_, random, static_cast<double>(step_++) / static_cast<double>(effort_));
    return;
  }
  kernel_->end_warm_up();
  enter(Stage::Collecting);
}

void Pilot::collect(Random& random) {
  scouting_budget_ += 2 * kernel_->step(state_, random).evaluations;
  if (step_++ % (1 + (stage_draws() - 1) / most_fitted_draws) == 0) sample_.add(state_);
  if (step_ < stage_draws()) return;
  Fit fit = fit_posterior(sample_, order_);
  if (std::exchange(may_warp_, false) && try_warp(fit)) return start_tuning();
  weigh(fit, working_density(), random);
  modes_.add(std::move(fit), std::move(kernel_));
  enter(Stage::Scouting);
}

bool Pilot::try_warp(Fit& plain) {
  if (plain.misfit < misfit_of_funnel) return false;
  Warp warp = fit_warp(sample_, order_.size());
  if (warp.empty() ||
      !(fit_posterior(warped(sample_, warp), order_).misfit < warped_misfit_share * plain.misfit))
    return false;
  outline_ = std::move(plain.mixture);
  warp.apply(state_);
  warped_->warp = std::move(warp);
  return true;
}

void Pilot::send_scout(Random& random) {
  std::optional<State> start = scouting_start(working_density(), modes_.mixture(random.index(modes_.size())),
                                              scouts_sent_++, needs(settings_).gradient, random);
  if (!start) return recall_scout(false);
  scout_ = *std::move(start);
  kernel_ = new_kernel();
}

void Pilot::recall_scout(bool found_mode) {
  kernel_.reset();
  scouts_in_vain_ = found_mode ? 0 : scouts_in_vain_ + 1;
  enter(Stage::Scouting);
}

void Pilot::judge_scout(Random& random) {
  Fit found = fit_posterior(sample_, order_);
  if (modes_.adjoin(found, working_density())) return recall_scout(false);
  // A scout that is still climbing, far above all that is known, gets the benefit of the doubt.
  if (!modes_.lie_below(found)) weigh(found, working_density(), random);
  const double log_share = found.log_mass - modes_.log_mass();
  std::unique_ptr<Kernel> kernel = std::move(kernel_);
  recall_scout(log_share > negligible_mode);
  if (log_share > rival_mode && is_warped()) {
    std::exchange(warped_->warp, {}).undo(state_);
    modes_ = {};
    start_tuning();
  } else if (log_share > dominant_mode && relocations_ < most_relocations) {
    ++relocations_;
    state_ = scout_;
    start_tuning();
  } else if (log_share > negligible_mode) {
    modes_.add(std::move(found), std::move(kernel));
  }
}

void Pilot::scout(Random& random) {
  if (!kernel_) {
    // The more modes there are, the more scouts it takes to be fairly sure that none is left.
    const std::int64_t patience =
        std::clamp<std::int64_t>(effort_ / 60, 6, 24) + 5 * static_cast<std::int64_t>(modes_.size() - 1);
    const bool goes_on = scouts_in_vain_ < patience * (scouting_budget_ > 0 ? funded_patience : 1);
    return goes_on && modes_.size() < most_modes ? send_scout(random) : start_bridging();
  }
  if (step_ < scout_tuning_steps) {
    scouting_budget_ -=
        kernel_->warm_up(scout_, random, static_cast<double>(step_) / scout_tuning_steps).evaluations;
  } else {
    if (step_ == scout_tuning_steps) kernel_->end_warm_up();
    scouting_budget_ -= kernel_->step(scout_, random).evaluations;
    sample_.add(scout_);
  }
  if (modes_.hold(scout_)) {
    recall_scout(false);
  } else if (++step_ == scout_tuning_steps + scout_draws) {
    judge_scout(random);
  }
}

void Pilot::start_bridging() {
  has_uncounted_modes_ = modes_.size() >= most_modes;
  modes_.prune(2 * negligible_mode);
  approximation_ = modes_.joined();
  approximation_.set_warp(warped_->warp);
  warped_->warp.undo(state_);
  enter(Stage::Bridging);
}

StepInfo Pilot::step(State& state, Random& random) {
  if (order_.empty()) return {};
  warped_->warp.apply(state);
  const StepInfo info = modes_.step(state, random);
  warped_->warp.undo(state);
  ++steps_;
  divergences_ += info.divergent ? 1 : 0;
  if (modes_.size() > 1 || !done()) transport_.refresh(*density_, approximation_, state, random);
  return info;
}

void Pilot::bridge(Random& random) {
  step(state_, random);
  at_posterior_.push_back(state_.log_density - approximation_.log_density(state_.point));
  proposed_.resize(order_.size());
  for (int i = 0; i < proposals_per_draw; ++i) {
    const double log_proposal = approximation_.draw(random, proposed_);
    // A warp can overflow far in its tails, where the posterior has nothing.
    at_proposal_.push_back(std::isfinite(log_proposal) ? density_->log_density(proposed_) - log_proposal
                                                       : -std::numeric_limits<double>::infinity());
  }
  if (++step_ < stage_draws()) return;
  log_evidence_ = bridge_estimate(std::exchange(at_posterior_, {}), std::exchange(at_proposal_, {}));
  enter(Stage::Done);
}

void Pilot::transfer(Archive& archive) {
  const std::size_t size = order_.size();
  bool has_kernel = kernel_ != nullptr;
  archive(effort_, stage_, step_, has_kernel, state_, sample_, may_warp_, warped_->warp, scout_, scouts_sent_,
          scouts_in_vain_, relocations_, has_uncounted_modes_, approximation_, outline_, at_posterior_,
          at_proposal_, log_evidence_.value, log_evidence_.mcse, steps_, divergences_, scouting_budget_);
  archive.require(warped_->warp.fits(size));
  if (archive.loading()) kernel_ = has_kernel ? new_kernel() : nullptr;
  if (has_kernel) archive(*kernel_);
  modes_.transfer(archive, [&] { return new_kernel(); }, order_);

  const auto fits = [&](const Mixture& mixture) {
    return mixture.order() == order_ && !mixture.components().empty();
  };
  archive.require(stage_ <= Stage::Done && step_ >= 0 && scouts_sent_ >= 0 &&
                  (size > 0 || effort_ < 0 || done()));
  archive.require(effort_ < 0 ? stage_ == Stage::Tuning : state_.point.size() == size);
  archive.require(sample_.points.size() == sample_.size() * size &&
                  sample_.gradients.size() <= sample_.points.size());
  archive.require(stage_ < Stage::Scouting ? has_kernel || effort_ < 0 : modes_.size() > 0 || size == 0);
  archive.require(stage_ != Stage::Scouting || !has_kernel || scout_.point.size() == size);
  archive.require((stage_ < Stage::Bridging || fits(approximation_)) && (!is_warped() || fits(outline_)));
}

}  // namespace jrjc
