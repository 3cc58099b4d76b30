#include "runtime/latent/latent_pilot.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "runtime/approx/fit.h"
#include "runtime/kernels/scale_tuner.h"
#include "runtime/latent/latent_moves.h"
#include "runtime/latent/vectors.h"
#include "support/running_moments.h"
#include "support/whole_within.h"

namespace jrjc {
namespace {

constexpr struct LatentPilotSettings {
  /// The first window has this many steps, and more for each scale. A few before it reach the posterior.
  std::size_t first_window = 60, steps_per_scale = 4, settling_steps = 10;
  int most_windows = 5;
  /// No more is gained below this `ratio_variance`, or once a window leaves more than this share of it.
  double close_fit = 0.3, stalled_share = 0.75;
  /// A refit seldom takes away more than this share of a `ratio_variance`, once there has been one.
  double greatest_gain = 0.6;
  /// A frozen fit is given up if the gradients differ from a standard normal's by more in each coordinate.
  double hopeless_residual = 0.5;
  /// The shapes need this many draws, and more for each input. They depend on all scales if those are few.
  std::size_t shape_draws = 100, draws_per_input = 15, most_inputs = 40;
  /// Latent coordinates whose gradients differ from a standard normal's by less, in all, need no shapes.
  double gaussian_residual = 0.05;
  /// For each so much, one more draw of them shares a Hessian.
  double residual_per_repeat = 12;
  /// A distribution of the scales whose draws are accepted this often is kept.
  double good_acceptance = 0.8;
  /// The first Gaussians keep this share, for the tails and modes that a short chain seldom visits.
  double first_fit_share = 0.3;
  /// The less often draws of the scales are accepted, the more steps take NUTS. Some always do.
  double least_nuts_share = 0.06, least_frozen_nuts_share = 0.1, least_pilot_nuts_share = 0.15;
  double acceptance_without_nuts = 0.75, pilot_acceptance_without_nuts = 0.5;
  double nuts_acceptance = 0.9, turn_acceptance = 0.75;
  /// The scales are whitened, and a few dozen trajectories may miss where a longer step is unstable.
  double longest_step = 0.7;
  int max_depth = 7;
  /// With a larger share of divergences in NUTS, Laplace's method fails somewhere that matters.
  double tolerated_divergences = 0.02;
} settings;

double nuts_share(double acceptance, double enough, double least) {
  return std::max(least, 1 - acceptance / enough);
}

/// What a stretch of the chain showed of the fit that it ran with.
struct Window {
  RunningMoments log_ratios, acceptances, residuals;
  double trajectories = 0, divergences = 0;
  std::vector<RunningMoments> coordinates;
  /// Of the last draws.
  Reshaping::Sample latent;
};

class LatentPilot {
 public:
  LatentPilot(Density& density, LatentFit fit, double& budget, Random& random)
      : density_(density),
        fit_(std::move(fit)),
        first_components_(fit_.scales.components()),
        budget_(budget),
        random_(random),
        has_locals_(!fit_.is_frozen && fit_.block.global_count < scale_count()),
        inputs_(scale_count() <= settings.most_inputs ? scale_count() : fit_.block.global_count) {
    state_.move_to(fit_.anchor.point, density.log_density(fit_.anchor.point));
  }

  std::optional<LatentFit> run(double largest_variance) {
    std::size_t length = settings.first_window + settings.steps_per_scale * scale_count();
    std::optional<LatentFit> best;
    for (int number = 0; number < settings.most_windows; ++number, length *= 2) {
      const double budget_before = budget_;
      const std::optional<Window> window = run_window(length, number == 0);
      if (!window) break;
      const double variance = fit_.ratio_variance = std::pow(window->log_ratios.sd(), 2);
      const bool is_stable =
          window->divergences <= std::max(1.0, settings.tolerated_divergences * window->trajectories);
      // Draws of the scales have led into a funnel that the trial of a joint walk did not reach.
      if (!is_stable) fit_.joint_walk = {};
      const bool has_stalled = best && variance > settings.stalled_share * best->ratio_variance && number > 1;
      // Until a frozen fit has its shapes, its chain seldom gets to where it is poor.
      const bool is_moving = window->acceptances.mean > settings.pilot_acceptance_without_nuts;
      const bool is_close =
          is_moving && variance < settings.close_fit && (number > 0 || !fit_.is_frozen || scale_count() == 0);
      if (is_stable && (number > 0 || is_close)) best = fit_;
      if (is_stable && (is_close || has_stalled)) break;
      if (is_stable && is_moving && number > 1 && variance < 2 * settings.close_fit) break;
      const double hope = variance * std::pow(1 - settings.greatest_gain, std::max(3 - number, 0));
      if ((number > 0 && !(hope < largest_variance)) || 2 * (budget_before - budget_) > budget_) break;
      if (fit_.is_frozen && scale_count() > 0 &&
          window->residuals.mean > settings.hopeless_residual * static_cast<double>(fit_.block.latent.size()))
        break;
      if (number + 1 < settings.most_windows) refit(*window);
      // The first window's draws lean towards the first guess.
      if (number == 1) forget_first_third();
    }
    return best && best->ratio_variance <= largest_variance ? best : std::nullopt;
  }

 private:
  [[nodiscard]] std::size_t scale_count() const { return fit_.block.scales.size(); }

  /// Also tunes the fit's kernel. Nothing if the budget runs out.
  std::optional<Window> run_window(std::size_t length, bool is_first) {
    Transport transport(density_, std::make_shared<const LatentFit>(fit_),
                        first_indices(density_.dimension()));
    LatentMoves moves(transport);
    moves.load(state_);
    // The mode is not a typical point, and Hamiltonian steps may be slow to leave it.
    if (is_first) start_near_fit(transport, moves);
    const std::size_t kept = settings.shape_draws + settings.draws_per_input * inputs_;
    Window window{.coordinates = std::vector<RunningMoments>(density_.dimension())};
    for (std::size_t left = length + settings.settling_steps; left > 0; --left) {
      if (transport.laplace().work() > budget_) {
        budget_ = 0;
        return std::nullopt;
      }
      const double acceptance = moves.redraw_scales(random_);
      recent_acceptance_ +=
          (acceptance - recent_acceptance_) / static_cast<double>(2 * settings.settling_steps);
      if (scale_count() > 0 &&
          random_.uniform() < nuts_share(recent_acceptance_, settings.pilot_acceptance_without_nuts,
                                         settings.least_pilot_nuts_share)) {
        const StepInfo info = moves.walk_scales(walk_tuner_.current(), settings.max_depth, random_);
        if (fit_.joint_walk.trajectories == 0) walk_tuner_.observe(info.acceptance);
        ++window.trajectories;
        window.divergences += info.divergent && left <= length ? 1 : 0;
      }
      turn_tuner_.observe(moves.turn_latent(turn_tuner_.current(), random_).acceptance);
      if (turn_tuner_.current() > std::numbers::pi) turn_tuner_.restart(std::numbers::pi / 2);
      if (left > length) continue;
      window.acceptances.add(acceptance);
      record(transport, moves, left <= kept, window);
    }
    moves.store(state_);
    budget_ -= transport.laplace().work();
    fit_.step_size = std::min(walk_tuner_.settled(), settings.longest_step);
    fit_.step_angle = turn_tuner_.settled();
    fit_.nuts_share =
        nuts_share(window.acceptances.mean, settings.acceptance_without_nuts,
                   fit_.is_frozen ? settings.least_frozen_nuts_share : settings.least_nuts_share);
    if (!fit_.is_frozen)
      fit_.repeats =
          whole_within(window.residuals.mean / settings.residual_per_repeat, 1, LatentFit::most_repeats);
    fit_.means.clear();
    fit_.deviations.clear();
    for (const RunningMoments& moments : window.coordinates) {
      fit_.means.push_back(moments.mean);
      fit_.deviations.push_back(std::max(moments.sd(), 1e-100));
    }
    return window;
  }

  void start_near_fit(Transport& transport, LatentMoves& moves) {
    const Transport::Place place =
        transport.place_at(moves.place().frame, standard_normals(fit_.block.latent.size(), random_));
    const double log_density = density_.log_density(place.point);
    if (fit_.block.is_concave && std::isfinite(log_density)) moves.load({place.point, log_density});
  }

  void record(Transport& transport, const LatentMoves& moves, bool keeps_latent, Window& window) {
    const Transport::Place& place = moves.place();
    const Transport::Frame& frame = *place.frame;
    window.log_ratios.add(moves.log_marginal() - transport.scale_log_density(frame.scales));
    for (std::size_t i = 0; i < place.point.size(); ++i) window.coordinates[i].add(place.point[i]);
    scales_.push_back(frame.scales);
    log_marginals_.push_back(moves.log_marginal());
    if (!keeps_latent) return;
    std::vector<double> whitened = place.standard;
    fit_.latent_shapes.apply(frame.shapes, whitened);
    std::vector<double> gradient = transport.whiten_gradient(frame, moves.gradient());
    window.residuals.add(dot(whitened, whitened) + 2 * dot(whitened, gradient) + dot(gradient, gradient));
    window.latent.scales.push_back(frame.scales);
    window.latent.values.push_back(std::move(whitened));
    window.latent.gradients.push_back(std::move(gradient));
    if (has_locals_ && !frame.conditional.factor.empty()) record_locals(transport, frame);
  }

  void record_locals(Transport& transport, const Transport::Frame& frame) {
    const auto gradient = transport.laplace().marginal_gradient(frame.conditional);
    if (!gradient) return;
    const auto globals = static_cast<std::ptrdiff_t>(fit_.block.global_count);
    locals_.scales.push_back(frame.scales);
    locals_.values.emplace_back(frame.scales.begin() + globals, frame.scales.end());
    locals_.gradients.emplace_back(gradient->begin() + globals, gradient->end());
  }

  void forget_first_third() {
    const std::ptrdiff_t count = std::ssize(scales_) / 3;
    scales_.erase(scales_.begin(), scales_.begin() + count);
    log_marginals_.erase(log_marginals_.begin(), log_marginals_.begin() + count);
  }

  void refit(const Window& window) {
    if (window.residuals.mean > settings.gaussian_residual)
      fit_.latent_shapes = Reshaping(window.latent, fit_.whitening.refitted(window.latent.scales, inputs_));
    if (window.acceptances.mean > settings.good_acceptance) return;
    if (locals_.scales.size() >= settings.first_window)
      fit_.local_shapes =
          Reshaping(locals_, fit_.whitening.refitted(locals_.scales, fit_.block.global_count));
    PosteriorSample sample;
    for (std::size_t i = 0; i < scales_.size(); ++i) {
      State described{scales_[i], log_marginals_[i]};
      described.log_density += fit_.local_shapes.undo(
          fit_.local_shapes.at(scales_[i]), std::span(described.point).subspan(fit_.block.global_count));
      sample.add(described);
    }
    std::vector<Gaussian> components =
        fit_posterior(sample, first_indices(scale_count())).mixture.components();
    if (fit_.local_shapes.empty()) {
      for (Gaussian component : first_components_) {
        component.weight *= settings.first_fit_share;
        components.push_back(std::move(component));
      }
    }
    fit_.scales = {first_indices(scale_count()), std::move(components)};
  }

  Density& density_;
  LatentFit fit_;
  std::vector<Gaussian> first_components_;
  double& budget_;
  Random& random_;
  bool has_locals_;
  std::size_t inputs_;

  State state_;
  ScaleTuner walk_tuner_{fit_.step_size, settings.nuts_acceptance};
  ScaleTuner turn_tuner_{fit_.step_angle, settings.turn_acceptance};
  double recent_acceptance_ = settings.pilot_acceptance_without_nuts;
  /// Of all windows.
  std::vector<std::vector<double>> scales_;
  std::vector<double> log_marginals_;
  Reshaping::Sample locals_;
};

}  // namespace

std::optional<LatentFit> refine_fit(Density& density, LatentFit fit, double largest_variance, double& budget,
                                    Random& random) {
  return LatentPilot(density, std::move(fit), budget, random).run(largest_variance);
}

}  // namespace jrjc
