#include "runtime/spaces/subset/subset_kernel.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "runtime/kernels/derived_density.h"
#include "runtime/kernels/polar_slice.h"

namespace jrjc::family {
namespace {

constexpr struct TailSettings {
  /// Tails are heavy if this share of a window's steps end at the second number of standard deviations, on
  /// average over the terms.
  double far_share = 0.03, far = 6;
  /// Polar sweeps then make the long moves, for which NUTS would need thousands of steps.
  int tree_depth = 5;
  /// The step is tuned mostly far out, where there is less curvature than near the origin.
  double shortening = 0.4;
} tails;

/// The density of whichever member of one size the chain is at.
class DensityOfSize final : public DerivedDensity {
 public:
  DensityOfSize(const SubsetFamily& family, const Subset& current, std::size_t size)
      : current_(current), stepped_(family.dimension(size)) {
    for (const Place& place : family.shared) stepped_[place.at(size)] = place.may_have_steps;
    for (const Place& place : family.slots) {
      for (std::size_t rank = 0; rank < size; ++rank) stepped_[place.at(size, rank)] = place.may_have_steps;
    }
  }

  [[nodiscard]] std::size_t dimension() const override { return stepped_.size(); }
  double log_density(std::span<const double> point) override {
    return current_.evaluator->log_density(point);
  }
  double log_density_gradient(std::span<const double> point, std::span<double> gradient) override {
    return current_.evaluator->log_density_gradient(point, gradient);
  }
  void bounds(std::span<const double> point, std::span<double> lower, std::span<double> upper) override {
    current_.evaluator->bounds(point, lower, upper);
  }
  [[nodiscard]] bool may_have_steps(std::size_t coordinate) const override { return stepped_[coordinate]; }

 private:
  const Subset& current_;
  std::vector<bool> stepped_;
};

/// A member's density around `start`. The first coordinates go through the lower triangle of `factor`, the
/// rest through `scales`, and each lands at its entry of `positions`. It works in the member's state.
class Whitened final : public DerivedDensity {
 public:
  Whitened(Subset& subset, std::span<const double> start, std::span<const std::size_t> positions,
           std::span<const double> factor, std::span<const double> scales)
      : subset_(subset),
        start_(start),
        positions_(positions),
        factor_(factor),
        scales_(scales),
        terms_(positions.size() - scales.size()) {}

  void place(std::span<const double> whitened) {
    for (std::size_t i = 0; i < positions_.size(); ++i) {
      double move = i < terms_ ? 0 : scales_[i - terms_] * whitened[i];
      for (std::size_t k = 0; i < terms_ && k <= i; ++k) move += factor_[i * terms_ + k] * whitened[k];
      subset_.state.point[positions_[i]] = start_[positions_[i]] + move;
    }
  }

  /// The inverse.
  void whiten(std::vector<double>& whitened) const {
    whitened.resize(positions_.size());
    for (std::size_t i = 0; i < positions_.size(); ++i) {
      double move = subset_.state.point[positions_[i]] - start_[positions_[i]];
      for (std::size_t k = 0; i < terms_ && k < i; ++k) move -= factor_[i * terms_ + k] * whitened[k];
      whitened[i] = move / (i < terms_ ? factor_[i * (terms_ + 1)] : scales_[i - terms_]);
    }
  }

  [[nodiscard]] std::size_t dimension() const override { return positions_.size(); }
  double log_density(std::span<const double> point) override {
    place(point);
    return subset_.evaluator->log_density(subset_.state.point);
  }
  double log_density_gradient(std::span<const double> point, std::span<double> gradient) override {
    place(point);
    const double value = subset_.evaluator->log_density_gradient(subset_.state.point, subset_.state.gradient);
    for (std::size_t i = 0; i < positions_.size(); ++i) {
      const double slope = subset_.state.gradient[positions_[i]];
      gradient[i] = i < terms_ ? 0 : scales_[i - terms_] * slope;
      for (std::size_t k = 0; i < terms_ && k <= i; ++k) gradient[k] += factor_[i * terms_ + k] * slope;
    }
    return value;
  }

 private:
  Subset& subset_;
  std::span<const double> start_;
  std::span<const std::size_t> positions_;
  std::span<const double> factor_, scales_;
  std::size_t terms_;
};

bool uses_nuts_throughout(const SubsetFamily& family) {
  const KernelKind kind = family.bound.kernel.kind;
  return kind == KernelKind::Nuts ||
         (kind == KernelKind::Auto && std::ranges::none_of(family.shared, &Place::may_have_steps) &&
          std::ranges::none_of(family.slots, &Place::may_have_steps));
}

}  // namespace

SubsetKernel::SubsetKernel(const SubsetFamily& family, Subset& current)
    : family_(&family),
      current_(&current),
      uses_expansion_(uses_nuts_throughout(family)),
      by_size_(family.bound.kernel,
               [this](std::size_t size) -> Density* {
                 if (size > family_->prior.positions.size()) return nullptr;
                 std::unique_ptr<Density>& density = densities_[size];
                 if (!density) density = std::make_unique<DensityOfSize>(*family_, *current_, size);
                 return density.get();
               }),
      tuner_(family.bound.kernel.step_size, family.bound.kernel.target_accept) {}

void SubsetKernel::retune(bool settled) {
  settled ? tuner_.loosen() : tuner_.restart(tuner_.settled());
  has_heavy_tails_ = (settled && has_heavy_tails_) || far_steps_ > tails.far_share * steps_;
  steps_ = far_steps_ = 0;
}

void SubsetKernel::choose_coordinates(const Expansion& expansion, const Marginal& marginal,
                                      std::span<const double> scales) {
  const Subset& current = *current_;
  const MetricKind metric = family_->bound.kernel.metric;
  const bool is_unit = metric == MetricKind::Unit;
  positions_.clear();
  scales_.clear();
  for (const Term term : marginal.terms()) positions_.push_back(expansion.position(current, term));
  const std::size_t terms = positions_.size();
  if (is_unit || metric == MetricKind::Diagonal || !factorise(factor_ = marginal.covariance(), terms)) {
    for (std::size_t i = 0; i < terms; ++i)
      scales_.push_back(is_unit ? 1 : std::sqrt(std::abs(marginal.covariance()[i * (terms + 1)])));
  }
  for (std::size_t i = 0, next_linear = 0; i < scales.size(); ++i) {
    if (next_linear < expansion.linear.size() && expansion.linear[next_linear] == i) {
      ++next_linear;
      continue;
    }
    positions_.push_back(current.shared_at(i));
    scales_.push_back(is_unit ? 1 : scales[i]);
  }
}

StepInfo SubsetKernel::step(const Expansion& expansion, const Marginal& marginal,
                            std::span<const double> scales, Random& random, double progress) {
  Subset& current = *current_;
  State& state = current.state;
  const bool learning = progress < 1;
  if (!uses_expansion_) {
    return learning ? by_size_.warm_up(current.entries(), state, random, progress)
                    : by_size_.step(current.entries(), state, random);
  }
  const std::size_t dimension = state.point.size();
  if (dimension == 0) return {};
  const KernelSettings& settings = family_->bound.kernel;
  choose_coordinates(expansion, marginal, scales);

  start_ = state.point;
  state.gradient.resize(dimension);
  Whitened density(current, start_, positions_, factor_, scales_);
  unit_.scales.resize(dimension, 1);
  whitened_.point.assign(dimension, 0);
  whitened_.log_density = state.log_density;
  whitened_.has_gradient = false;
  const bool sweeps = has_heavy_tails_;
  const double kept = tuner_.kept() * (sweeps ? tails.shortening : 1);
  const double step_size = (learning ? tuner_.current() : kept) / std::sqrt(std::sqrt(dimension));
  const int depth = sweeps ? std::min(tails.tree_depth, settings.max_depth) : settings.max_depth;
  StepInfo info = nuts_.transition(density, unit_, step_size, depth, whitened_, random);
  info.reached_max_depth = info.reached_max_depth && depth == settings.max_depth;
  density.place(whitened_.point);

  const std::size_t terms = marginal.terms().size();
  if (sweeps) {
    start_ = state.point;
    for (std::size_t i = 0; i < terms; ++i) start_[positions_[i]] = 0;
    density.whiten(whitened_.point);
    info.evaluations += polar_sweep(density, whitened_, terms, random);
    density.place(whitened_.point);
  }
  state.log_density = whitened_.log_density;
  state.has_gradient = false;
  if (!learning) return info;

  tuner_.observe(info);
  start_ = state.point;
  for (std::size_t i = 0; i < terms; ++i)
    start_[positions_[i]] = expansion.origin(marginal.terms()[i]) + marginal.means()[i];
  density.whiten(whitened_.point);
  const std::vector<double>& away = whitened_.point;
  ++steps_;
  if (std::inner_product(away.begin(), away.end(), away.begin(), 0.0) >
      tails.far * tails.far * static_cast<double>(terms))
    ++far_steps_;
  return info;
}

}  // namespace jrjc::family
