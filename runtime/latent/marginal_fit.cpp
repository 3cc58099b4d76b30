#include "runtime/latent/marginal_fit.h"

#include <algorithm>
#include <cmath>

#include "runtime/latent/marginal_mode.h"
#include "runtime/latent/vectors.h"

namespace jrjc {
namespace {

constexpr struct MarginalFitSettings {
  /// Dispersed starts, in opposite pairs. They are doubled if there is a second mode.
  std::size_t starts = 4;
  /// Unless this many climbs reach a mode, nothing is known of others. The first may take a share of the
  /// budget.
  std::size_t fewest_arrivals = 3;
  double first_share = 0.4;
  /// A mode or a tail is negligible this far below the best log mass, and is followed a little further.
  double negligible = 12, followed = 18;
  /// NUTS does not cross a valley that is deeper, in log density.
  double deep_valley = 6;
  /// With more separate modes, others have probably been missed.
  std::size_t most_modes = 2;
  /// Likewise if the climbs end in more places, however little mass those have, as along a frequency.
  std::size_t most_places = 3;
  /// Along a tail, in standard deviations. Each further step is longer by `growth`.
  double first_step = 2.5, growth = 1.25;
  int most_steps = 40;
  /// On the scale of a logarithm, a longer step than the first is halved if the log density changes by more
  /// than the second, since it may have passed a peak. Where the density rises, a climb starts.
  double resolution = 1, smooth_change = 5, rise = 0.3;
  std::size_t most_rounds = 4;
  /// Nor does a tail end if it reaches this far, where a scale is about to overflow.
  double furthest = 300;
  /// Of the mass, if a tail goes on as it did before it could no longer be followed.
  double share_out_of_reach = 2e-3;
  /// A tail gets a Gaussian where its log density is this far above the mode's. It is long if one of those
  /// has this share of the mass.
  double excess = 1.5, share_of_long_tail = 2e-3;
  /// Its curvature is measured down to this far below the mode, unless the scales are many.
  double measured = 8;
  std::size_t most_measured_scales = 12;
  /// A chain stays for long where the proposal is too thin, so a tail's weight is raised to this power.
  double tail_power = 0.7;
  /// Of the first proposal, so that the pilot run tries every component.
  double least_weight = 0.004;
} settings;

class MarginalFitter {
 public:
  MarginalFitter(Laplace& laplace, double budget)
      : laplace_(laplace), block_(laplace.block()), budget_(budget) {}

  std::optional<MarginalFit> run(std::span<const double> start, Random& random) {
    // A climb that goes on and on is usually on its way into a funnel among the scales themselves.
    climb({start.begin(), start.end()}, settings.first_share * budget_);
    if (laplace_.work() > settings.first_share * budget_) return std::nullopt;
    std::vector<double> point(start.size());
    for (std::size_t i = 0;
         i < settings.starts * std::min<std::size_t>(modes_.size() + (modes_.empty() ? 1 : 0), 2); ++i) {
      for (double& coordinate : point) coordinate = i % 2 == 0 ? 4 * random.uniform() - 2 : -coordinate;
      climb(point, budget_);
    }
    for (std::size_t i = 0; i < std::min(modes_.size(), settings.most_modes + 1); ++i) try_mirror_images(i);
    if (arrivals_ < settings.fewest_arrivals || laplace_.work() > budget_) return std::nullopt;

    if (count_places() > settings.most_places) return std::nullopt;
    // A plateau stops a climb, and only a walk along it finds a peak at its end.
    for (std::size_t round = 0, known = 0; round < settings.most_rounds && describe(known); ++round) {
      if (modes_.size() == known) return fit_;
    }
    return std::nullopt;
  }

 private:
  /// Makes `fit_` from the `known` modes that there are now, and may find more. Returns false to give up.
  bool describe(std::size_t& known) {
    known = modes_.size();
    std::ranges::stable_sort(modes_, std::greater(), &MarginalMode::log_mass);
    const MarginalMode& best = modes_.front();
    fit_ = {best.conditional, best.whitening};
    std::size_t separate = 1;
    for (const MarginalMode& mode : modes_) {
      if (mode.log_mass() < best.log_mass() - settings.negligible) break;
      add(mode.whitening, mode.log_mass() - best.log_mass());
      if (&mode != &modes_.front() && (!block_.is_concave || is_separate(mode))) ++separate;
    }
    fit_.has_several_modes = separate > 1;
    fit_.is_compact = fit_.components.size() == 1;
    // Only a mixture of the global scales can hold two modes.
    const bool is_global = block_.is_concave && block_.global_count == block_.scales.size();
    if (separate > (is_global ? settings.most_modes : 1)) return false;
    for (std::size_t scale = 0; scale < block_.global_count; ++scale) {
      if (!follow_tail(scale, 1) || !follow_tail(scale, -1)) return false;
    }
    return true;
  }

  void climb(std::vector<double> start, double budget) {
    if (laplace_.work() > budget) return;
    std::optional<MarginalMode> mode = find_marginal_mode(laplace_, std::move(start), modes_, budget);
    arrivals_ += mode ? 1 : 0;
    const auto is_same = [&](const MarginalMode& other) {
      return other.conditional.point == mode->conditional.point;
    };
    if (mode && std::ranges::none_of(modes_, is_same)) modes_.push_back(std::move(*mode));
  }

  /// Of the modes, as far as the global scales tell them apart.
  [[nodiscard]] std::size_t count_places() const {
    const auto covers = [&](const MarginalMode& mode, const MarginalMode& other) {
      std::vector<double> offset = mode.whitening.whiten(other.whitening.mean());
      offset.resize(block_.global_count);
      return dot(offset, offset) < settings.negligible;
    };
    std::size_t places = 0;
    for (auto mode = modes_.begin(); mode != modes_.end(); ++mode) {
      const auto is_near = [&](const MarginalMode& other) {
        return covers(*mode, other) || covers(other, *mode);
      };
      places += std::none_of(modes_.begin(), mode, is_near) ? 1 : 0;
    }
    return places;
  }

  /// A loading that may have either sign gives two modes of equal mass.
  void try_mirror_images(std::size_t number) {
    for (std::size_t first = 0, end = 0; first < block_.scales.size(); first = end) {
      std::vector<double> scales = modes_[number].whitening.mean();
      for (; end < scales.size() && block_.variables[end] == block_.variables[first]; ++end)
        scales[end] = -scales[end];
      const LatentGaussian& original = modes_[number].conditional;
      const std::optional<LatentGaussian> image = condition_near(laplace_, original, scales);
      const std::vector<double> offset = modes_[number].whitening.whiten(scales);
      // Within the mode's own bulk there is nothing to find.
      if (image && dot(offset, offset) > settings.negligible &&
          image->log_marginal > original.log_marginal - settings.deep_valley)
        climb(image->point, budget_);
    }
  }

  bool is_separate(const MarginalMode& mode) {
    for (const double share : {0.25, 0.5, 0.75}) {
      std::vector<double> scales = mode.whitening.mean();
      for (std::size_t i = 0; i < scales.size(); ++i)
        scales[i] = std::lerp(scales[i], fit_.whitening.mean()[i], share);
      const std::optional<LatentGaussian> between = condition_near(laplace_, mode.conditional, scales);
      if (!between || between->log_marginal < mode.conditional.log_marginal - settings.deep_valley)
        return true;
    }
    return false;
  }

  void add(const Whitening& whitening, double log_weight) {
    fit_.components.push_back(
        whitening.gaussian(std::clamp(std::exp(log_weight), settings.least_weight, 1.0)));
  }

  /// Moves the other scales to their best values, by one step with the mode's curvature. Returns the slope
  /// that is then left along this one.
  double profile(LatentGaussian& at, std::size_t scale, std::span<const double> axis) {
    const auto gradient = laplace_.marginal_gradient(at);
    if (!gradient) return 0;
    std::vector<double> scales = fit_.whitening.colour(fit_.whitening.whiten_gradient(*gradient));
    add_multiple(scales, -1, fit_.whitening.mean());
    const double slope = scales[scale] / axis[scale];
    add_multiple(scales, -slope, axis);
    if (dot(scales, *gradient) < 1) return slope;
    add_multiple(scales, 1, gather(at.point, block_.scales));
    std::optional<LatentGaussian> better = condition_near(laplace_, at, scales);
    if (better && better->log_marginal > at.log_marginal) at = std::move(*better);
    return slope;
  }

  /// A Gaussian that spreads along `direction`, and across it as the other scales do given this one. In the
  /// neck of a funnel they may spread far more than at the mode, which `measures` finds out.
  Whitening along_tail(const LatentGaussian& at, std::size_t scale, std::span<const double> direction,
                       double spread, bool measures) {
    const std::size_t size = direction.size();
    const std::vector<double> scales = gather(at.point, block_.scales);
    std::vector<double> covariance = fit_.whitening.covariance();
    if (auto precision = measures && size <= settings.most_measured_scales
                             ? marginal_precision(laplace_, at, covariance)
                             : std::nullopt) {
      for (std::size_t i = 0; i < size; ++i)
        (*precision)[i * size + scale] = (*precision)[scale * size + i] = 0;
      (*precision)[scale * size + scale] = 1 / covariance[scale * size + scale];
      covariance = Whitening::of_precision(scales, *precision).covariance();
    }
    for (std::size_t i = 0; i < size; ++i)
      add_multiple(std::span(covariance).subspan(i * size, size), direction[i] * spread * spread, direction);
    return Whitening::of_covariance(scales, covariance);
  }

  /// Returns false if the tail does not end, or cannot be followed to its end.
  bool follow_tail(std::size_t scale, double side) {
    const std::size_t size = block_.scales.size();
    const std::vector<double> covariance = fit_.whitening.covariance();
    const std::span<const double> axis = std::span(covariance).subspan(scale * size, size);
    std::vector<double> direction(size);
    add_multiple(direction, side / std::sqrt(axis[scale]), axis);
    LatentGaussian at = fit_.mode;
    double distance = 0;
    double log_mass_beyond = 0;
    double step = settings.first_step;
    for (int count = 0; count < settings.most_steps; ++count) {
      const std::vector<double> from = gather(at.point, block_.scales);
      std::vector<double> scales = from;
      add_multiple(scales, step, direction);
      std::optional<LatentGaussian> next = condition_near(laplace_, at, scales);
      if (!next) {
        // Mass beyond where Laplace's method breaks down could never be reached.
        if (log_mass_beyond < std::log(settings.share_out_of_reach)) return true;
        step /= 2;
        continue;
      }
      const double slope = profile(*next, scale, axis);
      const double fall = at.log_marginal - next->log_marginal;
      const double reach = step * std::abs(direction[scale]);
      if (block_.is_constrained[scale] != 0 && reach > settings.resolution &&
          std::max(std::abs(fall), std::abs(slope) * reach) > settings.smooth_change) {
        step /= 2;
        continue;
      }
      if (fall < -settings.rise || side * slope * reach > settings.rise) climb(next->point, budget_);
      at = std::move(*next);
      scales = gather(at.point, block_.scales);
      for (std::size_t i = 0; i < size; ++i) direction[i] = (scales[i] - from[i]) / step;
      distance += step;
      const double drop = fit_.mode.log_marginal - at.log_marginal;
      if (drop > settings.followed) return true;
      if (block_.is_constrained[scale] != 0 && std::abs(scales[scale]) > settings.furthest) return false;
      log_mass_beyond = -drop - std::log(settings.first_step * std::max(fall / step, 0.0));
      if (drop < settings.negligible && drop < distance * distance / 2 - settings.excess) {
        const Whitening stretch = along_tail(at, scale, direction, step / 2, drop < settings.measured);
        const double log_weight = stretch.log_determinant() - fit_.whitening.log_determinant() - drop;
        add(stretch, settings.tail_power * log_weight);
        if (log_weight > std::log(settings.share_of_long_tail)) fit_.is_compact = false;
      }
      step *= settings.growth;
    }
    return false;
  }

  Laplace& laplace_;
  const LatentBlock& block_;
  double budget_;
  std::size_t arrivals_ = 0;
  std::vector<MarginalMode> modes_;
  MarginalFit fit_;
};

}  // namespace

std::optional<MarginalFit> fit_marginal(Laplace& laplace, std::span<const double> start, double budget,
                                        Random& random) {
  return MarginalFitter(laplace, budget).run(start, random);
}

}  // namespace jrjc
