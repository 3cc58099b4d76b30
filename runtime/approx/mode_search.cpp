#include "runtime/approx/mode_search.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "runtime/kernels/start.h"

namespace jrjc {
namespace {

using Mode = LearnedPosterior::Mode;

constexpr struct SearchSettings {
  /// A restart tunes for this many steps, and draws for as many.
  std::int64_t steps = 120;
  /// The search ends after one restart in vain for so many steps of the pilot, within these limits. The more
  /// modes there are, the more restarts it takes to be fairly sure that none is left.
  std::int64_t steps_per_restart = 60, least_patience = 6, most_patience = 24, patience_per_mode = 5;
  /// A search that is within its budget goes on this many times as long.
  std::int64_t funded_patience = 6;
  std::size_t most_modes = 40;
  std::int64_t most_relocations = 2;
  /// Log ratios to the mass that is known. A mode below the first is ignored. One above the second is not
  /// left in the coordinates of another, and one above the third gets a full tuning.
  double negligible_mode = -7;
  double rival_mode = -2;
  double dominant_mode = 3;
} settings;

/// Where other modes tend to be: near where Stan would start, ever further out, at the mirror image (signs
/// that the data do not identify), at zero (spikes), and with coordinates exchanged (labels).
enum class Place : std::uint8_t { Random, Around, Mirrored, PartlyMirrored, Zero, PartlyZero, Shuffled };

/// With the multiple of a known mode's spread at which the point is first drawn.
constexpr auto places = std::to_array<std::pair<Place, double>>({{Place::Random, 1},
                                                                 {Place::Mirrored, 1},
                                                                 {Place::Around, 20},
                                                                 {Place::Shuffled, 1},
                                                                 {Place::Zero, 1},
                                                                 {Place::Around, 6},
                                                                 {Place::Random, 1},
                                                                 {Place::Around, 60},
                                                                 {Place::PartlyMirrored, 1},
                                                                 {Place::Random, 1},
                                                                 {Place::PartlyZero, 1},
                                                                 {Place::Around, 200}});

void rearrange(Place place, std::vector<double>& point, Random& random) {
  const bool partly = place == Place::PartlyMirrored || place == Place::PartlyZero;
  for (std::size_t i = 0; i < point.size(); ++i) {
    if (partly && random.uniform() < 0.5) continue;
    switch (place) {
      case Place::Around: break;
      case Place::Random: point[i] = 4 * random.uniform() - 2; break;
      case Place::Mirrored:
      case Place::PartlyMirrored: point[i] = -point[i]; break;
      case Place::Zero:
      case Place::PartlyZero: point[i] *= 1e-4; break;
      case Place::Shuffled: std::swap(point[i], point[random.index(i + 1)]); break;
    }
  }
}

/// Whether the state is in the bulk of the fit, and no higher than the fit explains.
bool holds(Fit& fit, const State& state) {
  const double level = fit.mixture.log_density(state.point);
  return level >= fit.bulk_level && state.log_density - level < fit.mean_ratio + 2 + 4 * fit.ratio_sd;
}

/// Whether two parts are equally high with no valley between, which needs no close fit. The line joins
/// centres, not draws: in many dimensions those lie so far below the centres that a valley would hide.
bool adjoin(const Fit& found, const Fit& known, Density& density) {
  constexpr int parts = 16;
  if (std::abs(found.height - known.height) > 2 * known.height_sd) return false;
  const auto centre = [](const Fit& fit) {
    return std::span(std::ranges::max_element(fit.mixture.components(), {}, &Gaussian::weight)->mean);
  };
  std::vector<double> point(density.dimension());
  std::vector<double> heights;
  for (double part = 0; part <= parts; ++part) {
    for (std::size_t i = 0; i < point.size(); ++i)
      point[found.mixture.order()[i]] = std::lerp(centre(found)[i], centre(known)[i], part / parts);
    heights.push_back(density.log_density(point));
  }
  return std::ranges::min(heights) > std::min(heights.front(), heights.back()) - 1;
}

}  // namespace

void ModeSearch::begin(std::int64_t length) {
  patience_ = std::clamp<std::int64_t>(length / settings.steps_per_restart, settings.least_patience,
                                       settings.most_patience);
  budget_ = in_vain_ = relocations_ = 0;
}

ModeSearch::Outcome ModeSearch::restart(LearnedPosterior& posterior, Random& random) {
  constexpr int most_attempts = 8;
  const std::span<Mode> modes = posterior.modes();
  has_uncounted_modes_ = modes.size() >= settings.most_modes;
  const std::int64_t patience = patience_ + settings.patience_per_mode * (std::ssize(modes) - 1);
  if (has_uncounted_modes_ || in_vain_++ >= patience * (budget_ > 0 ? settings.funded_patience : 1))
    return Outcome::Finished;
  Mixture& known = modes[random.index(modes.size())].fit.mixture;
  auto [place, reach] = places.at(static_cast<std::size_t>(restarts_++) % places.size());
  std::vector<double> standard(known.dimension());
  state_.point.resize(known.dimension());
  sample_ = {};
  step_ = 0;
  for (int attempt = 0; attempt < most_attempts && !kernel_; ++attempt, reach = std::max(1.0, reach / 2)) {
    for (double& value : standard) value = reach * random.normal();
    known.colour(standard, random, state_.point);
    rearrange(place, state_.point, random);
    if (evaluate_start(posterior.working_density(), needs(posterior.kernel_settings()).gradient, state_))
      kernel_ = posterior.new_kernel();
  }
  return Outcome::Searching;
}

ModeSearch::Outcome ModeSearch::judge(LearnedPosterior& posterior, Random& random) {
  Density& density = posterior.working_density();
  Mode found{fit_posterior(std::exchange(sample_, {}), posterior.order()), std::move(kernel_)};
  bool is_far_above = true;
  for (const Mode& known : posterior.modes()) {
    if (adjoin(found.fit, known.fit, density)) return Outcome::Searching;
    is_far_above = is_far_above && known.fit.height + 3 * known.fit.height_sd < found.fit.height;
  }
  // A chain that is still climbing, far above all that is known, gets the benefit of the doubt.
  if (!is_far_above) weigh(found.fit, density, random);
  const double log_share = found.fit.log_mass - posterior.log_mass();
  if (!(log_share > settings.negligible_mode)) return Outcome::Searching;
  in_vain_ = 0;
  const bool relocates = log_share > settings.dominant_mode && relocations_ < settings.most_relocations;
  if (log_share > settings.rival_mode && !posterior.noncentring().empty()) {
    budget_ = 0;
    return Outcome::NeedsPlainCoordinates;
  }
  if (relocates) {
    ++relocations_;
    budget_ = 0;
    return Outcome::FoundDominantMode;
  }
  posterior.add(std::move(found));
  return Outcome::Searching;
}

ModeSearch::Outcome ModeSearch::advance(LearnedPosterior& posterior, Random& random) {
  if (!kernel_) return restart(posterior, random);
  if (step_ < settings.steps) {
    budget_ -= kernel_->warm_up(state_, random, static_cast<double>(step_) / settings.steps).evaluations;
  } else {
    if (step_ == settings.steps) kernel_->end_warm_up();
    budget_ -= kernel_->step(state_, random).evaluations;
    sample_.add(state_);
  }
  if (std::ranges::any_of(posterior.modes(), [&](Mode& mode) { return holds(mode.fit, state_); }))
    kernel_.reset();
  return kernel_ && ++step_ == 2 * settings.steps ? judge(posterior, random) : Outcome::Searching;
}

void ModeSearch::transfer(Archive& archive, const LearnedPosterior& posterior) {
  bool is_under_way = kernel_ != nullptr;
  archive(patience_, budget_, restarts_, in_vain_, relocations_, has_uncounted_modes_, is_under_way);
  if (!is_under_way) return;
  if (archive.loading()) kernel_ = posterior.new_kernel();
  archive(*kernel_, step_, state_, sample_);
  archive.require(state_.point.size() == posterior.order().size() && sample_.fits(state_.point.size()) &&
                  std::ssize(sample_) == std::max<std::int64_t>(step_ - settings.steps, 0));
}

}  // namespace jrjc
