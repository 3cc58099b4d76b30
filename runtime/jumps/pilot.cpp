#include "runtime/jumps/pilot.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "runtime/jumps/bridge.h"
#include "runtime/jumps/categorical.h"
#include "runtime/jumps/thorough_kernel.h"

namespace jrjc {
namespace {

constexpr std::int64_t fewest_draws = 100;
/// A longer stage is thinned to this many points for the fit, and cut to that many for the bridge.
constexpr std::int64_t most_fitted_draws = 3000;
constexpr std::int64_t most_bridged_draws = 50'000;
/// Draws of the approximation cost one evaluation each, and those of the kernel many.
constexpr int proposals_per_draw = 3;

constexpr std::int64_t scout_tuning_steps = 120;
constexpr std::int64_t scout_draws = 120;
constexpr std::size_t most_modes = 40;
constexpr std::int64_t most_relocations = 2;
/// Log ratios to the mass that is known: a mode below the first is ignored, and one above the second becomes
/// the place where the kernel is tuned.
constexpr double negligible_mode = -7;
constexpr double dominant_mode = 3;

bool all_finite(std::span<const double> values) {
  return std::ranges::all_of(values, [](double value) { return std::isfinite(value); });
}

/// Every mode gets some weight, since the masses are rough.
Mixture join_modes(const std::vector<Fit>& modes, double log_total) {
  std::vector<Gaussian> components;
  for (const Fit& mode : modes) {
    const double share =
        std::fmax(std::exp(mode.log_mass - log_total), 0.05 / static_cast<double>(modes.size()));
    for (const Gaussian& component : mode.mixture.components())
      components.emplace_back(component).weight *= share;
  }
  return {modes.front().mixture.order(), std::move(components)};
}

}  // namespace

Pilot::Pilot(Density& density, const KernelSettings& settings, std::vector<std::size_t> order)
    : density_(&density),
      settings_(settings),
      order_(std::move(order)),
      kernel_(make_thorough_kernel(density, settings)) {}

void Pilot::begin(State start, std::int64_t effort) {
  state_ = std::move(start);
  effort_ = effort;
  kernel_ = make_thorough_kernel(*density_, settings_);
  modes_.clear();
  scouts_in_vain_ = 0;
  relocations_ = 0;
  enter(Stage::Tuning);
  if (!order_.empty()) return;
  kernel_->end_warm_up();
  approximation_ = Mixture({}, {Gaussian()});
  log_evidence_ = {state_.log_density, 0};
  enter(Stage::Done);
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
  const double within =
      stage_ == Stage::Scouting ? 0 : static_cast<double>(step_) / static_cast<double>(stage_draws());
  return (static_cast<double>(stage_) + within) / static_cast<double>(Stage::Done);
}

bool Pilot::has_uncounted_modes() const { return mode_count_ >= most_modes; }

void Pilot::advance(Random& random) {
  switch (stage_) {
    case Stage::Tuning: tune(random); break;
    case Stage::Collecting: collect(random); break;
    case Stage::Scouting: scout(random); break;
    case Stage::Bridging: bridge(random); break;
    case Stage::Done: break;
  }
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
  kernel_->step(state_, random);
  if (step_++ % (1 + (stage_draws() - 1) / most_fitted_draws) == 0) sample_.add(state_);
  if (step_ < stage_draws()) return;
  modes_.push_back(fit_posterior(sample_, order_));
  enter(Stage::Scouting);
}

double Pilot::log_known_mass() const {
  std::vector<double> masses(modes_.size());
  std::ranges::transform(modes_, masses.begin(), &Fit::log_mass);
  return log_sum_exp(masses);
}

/// Starts alternate between where Stan would start and ever further out from a known mode.
bool Pilot::send_scout(Random& random) {
  constexpr std::array reaches{6.0, 20.0, 60.0};
  const std::int64_t turn = scouts_sent_++;
  double reach = reaches.at(static_cast<std::size_t>(turn / 2) % reaches.size());
  scout_.point.resize(order_.size());
  scout_.gradient.resize(order_.size());
  for (int attempt = 0; attempt < 8; ++attempt) {
    if (turn % 2 == 0) {
      for (double& coordinate : scout_.point) coordinate = 4 * random.uniform() - 2;
    } else {
      Mixture& known = modes_[random.index(modes_.size())].mixture;
      proposed_.resize(order_.size());
      for (double& value : proposed_) value = reach * random.normal();
      known.colour(proposed_, random, scout_.point);
    }
    scout_.has_gradient = needs(settings_).gradient;
    scout_.log_density = scout_.has_gradient ? density_->log_density_gradient(scout_.point, scout_.gradient)
                                             : density_->log_density(scout_.point);
    if (std::isfinite(scout_.log_density) && (!scout_.has_gradient || all_finite(scout_.gradient))) {
      scout_kernel_ = make_thorough_kernel(*density_, settings_);
      return true;
    }
    reach /= 2;
  }
  return false;
}

void Pilot::recall_scout(bool found_mode) {
  scout_kernel_.reset();
  scouts_in_vain_ = found_mode ? 0 : scouts_in_vain_ + 1;
  enter(Stage::Scouting);
}

void Pilot::judge_scout() {
  Fit found = fit_posterior(sample_, order_);
  const double log_share = found.log_mass - log_known_mass();
  recall_scout(log_share > negligible_mode);
  if (log_share > dominant_mode && relocations_ < most_relocations) {
    ++relocations_;
    state_ = scout_;
    kernel_ = make_thorough_kernel(*density_, settings_);
    enter(Stage::Tuning);
  } else if (log_share > negligible_mode) {
    modes_.push_back(std::move(found));
  }
}

void Pilot::scout(Random& random) {
  if (!scout_kernel_) {
    // The more modes there are, the more scouts it takes to be fairly sure that none is left.
    const std::int64_t patience =
        std::clamp<std::int64_t>(effort_ / 100, 4, 12) + 4 * static_cast<std::int64_t>(modes_.size() - 1);
    if (scouts_in_vain_ < patience && modes_.size() < most_modes) {
      if (!send_scout(random)) recall_scout(false);
      return;
    }
    const double log_total = log_known_mass();
    std::erase_if(modes_, [&](const Fit& mode) { return mode.log_mass - log_total < 2 * negligible_mode; });
    approximation_ = join_modes(modes_, log_total);
    mode_count_ = std::exchange(modes_, {}).size();
    enter(Stage::Bridging);
    return;
  }

  if (step_ < scout_tuning_steps) {
    scout_kernel_->warm_up(scout_, random, static_cast<double>(step_) / scout_tuning_steps);
  } else {
    if (step_ == scout_tuning_steps) scout_kernel_->end_warm_up();
    scout_kernel_->step(scout_, random);
    sample_.add(scout_);
  }
  const auto holds_scout = [&](Fit& mode) {
    return mode.mixture.log_density(scout_.point) >= mode.bulk_level;
  };
  if (std::ranges::any_of(modes_, holds_scout)) {
    recall_scout(false);
  } else if (++step_ == scout_tuning_steps + scout_draws) {
    judge_scout();
  }
}

void Pilot::bridge(Random& random) {
  kernel_->step(state_, random);
  transport_.refresh(*density_, approximation_, state_, random);
  at_posterior_.push_back(state_.log_density - approximation_.log_density(state_.point));
  proposed_.resize(order_.size());
  for (int i = 0; i < proposals_per_draw; ++i) {
    const double log_proposal = approximation_.draw(random, proposed_);
    at_proposal_.push_back(density_->log_density(proposed_) - log_proposal);
  }
  if (++step_ < stage_draws()) return;
  log_evidence_ = bridge_estimate(std::exchange(at_posterior_, {}), std::exchange(at_proposal_, {}));
  enter(Stage::Done);
}

void Pilot::transfer(Archive& archive) {
  bool has_scout = scout_kernel_ != nullptr;
  archive(effort_, stage_, step_, *kernel_, state_, sample_, modes_, has_scout, scout_, scouts_sent_,
          scouts_in_vain_, relocations_, mode_count_, approximation_, at_posterior_, at_proposal_,
          log_evidence_.value, log_evidence_.mcse);
  if (has_scout && !scout_kernel_) scout_kernel_ = make_thorough_kernel(*density_, settings_);
  if (has_scout) archive(*scout_kernel_);

  const std::size_t size = order_.size();
  const auto fits = [&](const Mixture& mixture) {
    return mixture.order() == order_ && !mixture.components().empty();
  };
  archive.require(stage_ <= Stage::Done && step_ >= 0 && scouts_sent_ >= 0 &&
                  (size > 0 || effort_ < 0 || done()));
  archive.require(effort_ < 0 ? stage_ == Stage::Tuning : state_.point.size() == size);
  archive.require(!has_scout || scout_.point.size() == size);
  archive.require(sample_.points.size() == sample_.size() * size &&
                  sample_.gradients.size() <= sample_.points.size());
  archive.require(std::ranges::all_of(modes_, fits, &Fit::mixture) &&
                  (stage_ != Stage::Scouting || !modes_.empty()));
  archive.require(stage_ < Stage::Bridging || fits(approximation_));
}

}  // namespace jrjc
