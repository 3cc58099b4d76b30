#include "runtime/latent/latent_moves.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "runtime/kernels/derived_density.h"
#include "runtime/kernels/metropolis.h"
#include "runtime/latent/vectors.h"

namespace jrjc {
namespace {

constexpr struct TurnSettings {
  /// This share of turns takes so many times the steps, so that no stiff region holds a chain for long.
  double careful_share = 0.05, careful_factor = 4;
  double most_steps = 64;
  /// A turn falls short of a quarter by up to this share, so that no orbit repeats.
  double shortfall = 0.2;
} settings;

double probability_of(double log_ratio) {
  return std::isnan(log_ratio) ? 0 : std::exp(std::min(log_ratio, 0.0));
}

}  // namespace

/// What NUTS runs on, in the scales as their curvature whitens them.
class LatentMoves::ScaleDensity final : public DerivedDensity {
 public:
  ScaleDensity(Transport& transport, std::span<const double> standard)
      : transport_(transport), standard_(standard) {}

  [[nodiscard]] std::size_t dimension() const override { return transport_.fit().whitening.size(); }

  double log_density(std::span<const double> whitened) override {
    std::vector<double> gradient(dimension());
    return log_density_gradient(whitened, gradient);
  }

  double log_density_gradient(std::span<const double> whitened, std::span<double> gradient) override {
    return evaluate(transport_.frame_at(transport_.fit().whitening.colour(whitened)), gradient);
  }

  double evaluate(const std::shared_ptr<const Transport::Frame>& frame, std::span<double> gradient) {
    const LatentFit& fit = transport_.fit();
    std::optional<std::vector<double>> of_scales;
    double value = frame->conditional.log_marginal;
    if (fit.is_frozen) {
      const Transport::Place place = transport_.place_at(frame, {standard_.begin(), standard_.end()});
      std::vector<double> of_point(place.point.size());
      value = log_marginal_at(place, transport_.laplace().log_density_gradient(place.point, of_point));
      static_cast<void>(transport_.pull_back(place, of_point, of_scales.emplace(dimension())));
    } else if (std::isfinite(value)) {
      of_scales = transport_.laplace().marginal_gradient(frame->conditional);
    }
    if (!of_scales || !std::isfinite(value)) return minus_infinity;
    std::ranges::copy(fit.whitening.whiten_gradient(*of_scales), gradient.begin());
    return value;
  }

 private:
  Transport& transport_;
  std::span<const double> standard_;
};

LatentMoves::LatentMoves(Transport& transport)
    : transport_(transport),
      gradient_(transport.dimension()),
      metric_{.scales = std::vector<double>(transport.fit().block.scales.size(), 1)} {}

void LatentMoves::load(const State& state) {
  place_ = transport_.locate(state.point);
  log_density_ = state.log_density;
}

void LatentMoves::store(State& state) const { state.move_to(place_.point, log_density_); }

double LatentMoves::log_marginal_at(const Transport::Place& place, double log_density) {
  return log_density + place.log_jacobian - standard_normal_log_density(place.standard);
}

double LatentMoves::consider(Transport::Place proposed, double log_ratio, Random& random) {
  const double log_density = transport_.laplace().log_density(proposed.point);
  const double probability =
      std::isfinite(log_density)
          ? probability_of(log_marginal_at(proposed, log_density) - log_marginal() + log_ratio)
          : 0;
  if (random.uniform() < probability) {
    place_ = std::move(proposed);
    log_density_ = log_density;
  }
  return probability;
}

double LatentMoves::propose_scales(std::vector<double> standard, Random& random) {
  std::vector<double> scales(place_.frame->scales.size());
  const double log_forward = transport_.draw_scales(random, scales);
  return consider(transport_.place_at(transport_.frame_at(scales), std::move(standard)),
                  transport_.scale_log_density(place_.frame->scales) - log_forward, random);
}

double LatentMoves::redraw(Random& random) {
  return propose_scales(standard_normals(place_.standard.size(), random), random);
}

double LatentMoves::redraw_scales(Random& random) {
  return place_.frame->scales.empty() ? 1 : propose_scales(place_.standard, random);
}

StepInfo LatentMoves::turn_latent(double step_angle, Random& random) {
  const double angle = std::numbers::pi / 2 * (1 - settings.shortfall * random.uniform());
  const double care = random.uniform() < settings.careful_share ? settings.careful_factor : 1;
  const double steps = std::min(care * std::ceil(angle / step_angle), settings.most_steps);
  const double step = std::min(angle / steps, step_angle);
  const double cosine = std::cos(step);
  const double sine = std::sin(step);

  std::vector<double> momentum = standard_normals(place_.standard.size(), random);
  const double start = log_density_ + place_.log_jacobian - dot(momentum, momentum) / 2;
  Transport::Place moved = place_;
  std::vector<double> gradient(gradient_.size());
  double log_density = 0;
  // By what the density has beyond a standard normal.
  const auto kick = [&](double duration) {
    log_density = transport_.laplace().log_density_gradient(moved.point, gradient);
    add_multiple(momentum, duration, transport_.pull_back(moved, gradient));
    add_multiple(momentum, duration, moved.standard);
  };
  kick(step / 2);
  gradient_ = gradient;
  for (double left = steps; left > 0 && std::isfinite(log_density); --left) {
    for (std::size_t i = 0; i < momentum.size(); ++i) {
      const double position = moved.standard[i];
      moved.standard[i] = cosine * position + sine * momentum[i];
      momentum[i] = cosine * momentum[i] - sine * position;
    }
    moved = transport_.place_at(moved.frame, std::move(moved.standard));
    kick(left > 1 ? step : step / 2);
  }
  const double end = log_density + moved.log_jacobian - dot(momentum, momentum) / 2;
  StepInfo info{.acceptance = probability_of(end - start),
                .hamiltonian = true,
                .leapfrog_steps = std::llround(steps),
                .step_size = step,
                .energy = -start};
  if (random.uniform() < info.acceptance) {
    info.energy = -end;
    place_ = std::move(moved);
    log_density_ = log_density;
    gradient_ = std::move(gradient);
  }
  return info;
}

StepInfo LatentMoves::walk_jointly(Random& random) {
  const JointWalk& walk = transport_.fit().joint_walk;
  Laplace& laplace = transport_.laplace();
  State state;
  store(state);
  StepInfo info;
  for (std::int64_t count = 0; count < walk.trajectories; ++count) {
    const StepInfo step =
        nuts_.transition(laplace.density(), walk.metric, walk.step_size, JointWalk::max_depth, state, random);
    laplace.add_work(static_cast<double>(step.evaluations));
    if (!info.divergent) info = step;
  }
  load(state);
  return info;
}

StepInfo LatentMoves::walk_scales(double step_size, int max_depth, Random& random) {
  const LatentFit& fit = transport_.fit();
  if (place_.frame->scales.empty()) return {};
  if (fit.joint_walk.trajectories > 0) return walk_jointly(random);
  ScaleDensity density(transport_, place_.standard);
  State state{.point = fit.whitening.whiten(place_.frame->scales),
              .gradient = std::vector<double>(density.dimension()),
              .has_gradient = true};
  state.log_density = density.evaluate(place_.frame, state.gradient);
  // NUTS never enters such a point, so it must not leave one.
  if (!std::isfinite(state.log_density)) return {.acceptance = 0, .hamiltonian = true, .divergent = true};
  const State start = state;
  const StepInfo info = nuts_.transition(density, metric_, step_size, max_depth, state, random);
  if (state.point != start.point) {
    consider(transport_.place_at(transport_.frame_at(fit.whitening.colour(state.point)), place_.standard),
             start.log_density - state.log_density, random);
  }
  return info;
}

}  // namespace jrjc
