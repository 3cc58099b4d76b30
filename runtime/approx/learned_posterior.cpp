#include "runtime/approx/learned_posterior.h"

#include <algorithm>
#include <cmath>

#include "support/categorical.h"

namespace jrjc {
namespace {

constexpr struct ModeSettings {
  /// A mode whose rough log share of the mass is below this is dropped.
  double least_log_share = -14;
  /// The masses are rough, so the modes share at least this much of the approximation evenly.
  double even_share = 0.05;
} settings;

}  // namespace

LearnedPosterior::LearnedPosterior(Density& density, const KernelSettings& kernel,
                                   std::vector<std::size_t> order)
    : density_(&density),
      noncentred_(std::make_unique<NoncentredDensity>(density)),
      kernel_(kernel),
      order_(std::move(order)) {}

std::unique_ptr<Kernel> LearnedPosterior::new_kernel() const {
  return make_sweeping_kernel(working_density(), kernel_);
}

void LearnedPosterior::reset(Noncentring noncentring, Mixture plain) {
  *this = {*density_, kernel_, order_};
  noncentred_->noncentring = std::move(noncentring);
  plain_ = std::move(plain);
}

void LearnedPosterior::add(Mode mode) {
  // A sweep over coordinates in a fixed order keeps the posterior, but is not reversible.
  const Tuning tuning = mode.kernel->tuning();
  reversible_ = reversible_ && tuning.stepped_coordinates.empty() &&
                (tuning.kind == KernelKind::Nuts || tuning.kind == KernelKind::RandomWalk);
  modes_.push_back(std::move(mode));
}

double LearnedPosterior::log_mass() const {
  std::vector<double> masses(modes_.size());
  std::ranges::transform(modes_, masses.begin(), [](const Mode& mode) { return mode.fit.log_mass; });
  return log_sum_exp(masses);
}

void LearnedPosterior::complete() {
  const double log_total = log_mass();
  std::erase_if(modes_, [&](Mode& mode) { return mode.fit.log_mass < log_total + settings.least_log_share; });
  std::ranges::stable_sort(modes_, {}, [](const Mode& mode) { return std::fmin(-mode.fit.log_mass, 1e300); });
  std::vector<Gaussian> components(order_.empty() ? 1 : 0);
  for (const Mode& mode : modes_) {
    const double share = std::fmax(std::exp(mode.fit.log_mass - log_total),
                                   settings.even_share / static_cast<double>(modes_.size()));
    for (const Gaussian& component : mode.fit.mixture.components())
      components.emplace_back(component).weight *= share;
  }
  approximation_ = {order_, std::move(components), noncentring()};
}

void LearnedPosterior::classify(std::span<const double> point) {
  shares_.clear();
  for (Mode& mode : modes_) shares_.push_back(mode.fit.log_mass + mode.fit.mixture.log_density(point));
  normalise_logs(shares_);
}

// The choice of a kernel depends on the state, so its step is a proposal. For a reversible kernel, the
// Hastings ratio is that of the probabilities of the choice.
StepInfo LearnedPosterior::step_in_mode(State& state, Random& random) {
  if (!has_several_modes() || !reversible_) return modes_.front().kernel->step(state, random);
  classify(state.point);
  const std::size_t choice = pick(shares_, random);
  const double share = shares_[choice];
  proposed_ = state;
  const StepInfo info = modes_[choice].kernel->step(proposed_, random);
  classify(proposed_.point);
  if (random.uniform() * share < shares_[choice]) std::swap(state, proposed_);
  return info;
}

StepInfo LearnedPosterior::step(State& state, Random& random) {
  if (order_.empty()) return {};
  noncentring().apply(state);
  const StepInfo info = is_given() ? given_.kernel->step(state, random) : step_in_mode(state, random);
  noncentring().undo(state);
  ++steps_;
  divergences_ += info.divergent ? 1 : 0;
  at_edge_ += info.left_support ? 1 : 0;
  if (has_several_modes()) independence_step(state, random);
  return info;
}

void LearnedPosterior::independence_step(State& state, Random& random) {
  const double log_weight = state.log_density - approximation().log_density(state.point);
  proposed_.point.resize(order_.size());
  const double log_proposal = approximation().draw(random, proposed_.point);
  if (!std::isfinite(log_proposal)) return;
  const double log_density = density_->log_density(proposed_.point);
  const double log_ratio = log_density - log_proposal - log_weight;
  if (std::isfinite(log_ratio) && log_ratio > -random.exponential())
    state.move_to(proposed_.point, log_density);
}

void LearnedPosterior::transfer(Archive& archive) {
  if (is_given()) return archive(steps_, divergences_, at_edge_);
  std::size_t count = modes_.size();
  archive(noncentred_->noncentring, count, reversible_, approximation_, plain_, steps_, divergences_,
          at_edge_);
  archive.require(noncentring().fits(order_.size()) && (noncentring().empty() || plain_.order() == order_));
  archive.require(!is_complete() || (approximation_.order() == order_ && (count > 0 || order_.empty())));
  for (std::size_t i = 0; i < count; ++i) {
    Mode& mode = archive.loading() ? modes_.emplace_back(Mode{.kernel = new_kernel()}) : modes_[i];
    archive(mode.fit, *mode.kernel);
    archive.require(mode.fit.mixture.order() == order_);
  }
}

}  // namespace jrjc
