#include "runtime/spaces/subset/subset_jumps.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "support/running_moments.h"

namespace jrjc::family {
namespace {

/// A part of the mixture that a flip draws new slots from.
struct Spread {
  double weight;
  /// Whether it is centred and scaled by the measured conditional, or by the expansion.
  bool measured;
  double widening;
};
using Spreads = std::array<Spread, 4>;
constexpr Spreads close_spreads{{{0.8, true, 1}, {0.1, true, 2.5}, {0.06, false, 1.5}, {0.04, false, 8}}};
/// Far out in a heavy tail, a coefficient has room in proportion to the others.
constexpr Spreads wide_spreads{{{0.3, true, 1}, {0.2, false, 2}, {0.3, false, 8}, {0.2, false, 32}}};

/// In the expansion's standard deviations.
constexpr double longest_newton_step = 30;

double log_density_of(std::span<const double> values, std::span<const double> means,
                      std::span<const double> sds, double widening = 1) {
  double sum = 0;
  for (std::size_t i = 0; i < values.size(); ++i)
    sum += normal_log_density(values[i], means[i], widening * sds[i]);
  return sum;
}

}  // namespace

void SubsetJumps::learn(const Expansion& expansion, std::span<const double> inclusion) {
  expansion_ = &expansion;
  flips_.learn(inclusion);
}

void SubsetJumps::stand_at(const Subset& current) { marginal_.reset(*expansion_, current.chosen); }

bool SubsetJumps::prepare(const Subset& current) {
  if (!proposed_.select()) return false;
  const auto for_each_missing = [](const Subset& from, const Subset& other, const auto& visit) {
    for (const Candidate candidate : from.chosen) {
      if (!std::ranges::binary_search(other.chosen, candidate)) visit(candidate);
    }
  };
  leaving_.marginal = marginal_;
  for_each_missing(current, proposed_, [&](Candidate candidate) { leaving_.marginal.drop(candidate); });
  arriving_.marginal = leaving_.marginal;
  leaving_.entrance.clear();
  arriving_.entrance.clear();
  for_each_missing(current, proposed_,
                   [&](Candidate candidate) { leaving_.marginal.add(candidate, &leaving_.entrance); });
  for_each_missing(proposed_, current,
                   [&](Candidate candidate) { arriving_.marginal.add(candidate, &arriving_.entrance); });

  kept_.clear();
  for (const Term term : leaving_.marginal.terms())
    kept_.push_back(current.state.point[expansion_->position(current, term)]);
  leaving_.entrance.undo(kept_, leaving_.values);
  arriving_.values.resize(arriving_.entrance.means.size());
  for (std::size_t i = 0; i < family_->shared.size(); ++i)
    proposed_.state.point[proposed_.shared_at(i)] = current.state.point[current.shared_at(i)];
  return true;
}

void SubsetJumps::place(const Side& side, std::span<const double> values, const Subset& subset,
                        std::span<double> point) {
  side.entrance.apply(values, terms_ = kept_);
  for (std::size_t i = 0; const Term term : side.marginal.terms())
    point[expansion_->position(subset, term)] = terms_[i++];
}

JumpDecision SubsetJumps::conclude(Subset& current, double log_selection, double log_reverse_selection,
                                   const ProposalTerms& terms, Random& random) {
  State& state = proposed_.state;
  place(arriving_, arriving_.values, proposed_, state.point);
  state.log_density = proposed_.evaluator->log_density(state.point);
  const SubsetPrior& prior = family_->prior;
  const JumpDecision decision = decide_jump(
      {current.state.log_density + prior.log_probability(current.chosen), log_selection},
      {state.log_density + prior.log_probability(proposed_.chosen), log_reverse_selection}, terms, random);
  if (decision.accepted) {
    std::swap(current, proposed_);
    std::swap(marginal_, arriving_.marginal);
  }
  return decision;
}

std::optional<JumpDecision> SubsetJumps::walk(std::int64_t steps, Subset& current, Random& random) {
  flips_.stand_at(current.chosen);
  walker_ = marginal_;
  for (Flip flip; steps > 0; --steps) {
    if (!flips_.draw(random, flip)) continue;
    const double log_ratio = walker_.gain(flip.out, flip.in, spare_) + flip.prior_gain +
                             flip.log_reverse_selection - flip.log_selection;
    if (!(log_ratio >= 0 || log_ratio > -random.exponential())) continue;
    flips_.apply(flip);
    if (flip.out != Marginal::nobody) walker_.drop(flip.out);
    if (flip.in != Marginal::nobody) walker_.add(flip.in);
  }
  flips_.write_chosen(proposed_.chosen);
  if (proposed_.chosen == current.chosen) return std::nullopt;
  if (!prepare(current)) return JumpDecision();

  const Entrance& entrance = arriving_.entrance;
  for (std::size_t i = 0; i < arriving_.values.size(); ++i)
    arriving_.values[i] = entrance.means[i] + entrance.sds[i] * random.normal();
  // The walk is reversible, so the chances of going there and back are as the two masses.
  const SubsetPrior& prior = family_->prior;
  return conclude(
      current, arriving_.marginal.log_mass() + prior.log_probability(proposed_.chosen),
      leaving_.marginal.log_mass() + prior.log_probability(current.chosen),
      {.log_forward = log_density_of(arriving_.values, entrance.means, entrance.sds),
       .log_reverse = log_density_of(leaving_.values, leaving_.entrance.means, leaving_.entrance.sds)},
      random);
}

/// One secant step of Newton's method along each entering term. It looks only at what both ends share, so the
/// reverse jump would measure the same.
void SubsetJumps::measure_conditional(Side& side, const Subset& subset) {
  const Entrance& entrance = side.entrance;
  side.means = entrance.means;
  side.sds = entrance.sds;
  point_ = subset.state.point;
  gradient_.resize(point_.size());
  const auto slope_at = [&](std::size_t step, double sds) -> double {
    trial_ = entrance.means;
    trial_[step] += sds * entrance.sds[step];
    place(side, trial_, subset, point_);
    if (!std::isfinite(subset.evaluator->log_density_gradient(point_, gradient_))) return not_defined;
    std::ranges::fill(trial_, 0);
    trial_[step] = entrance.sds[step];
    terms_.assign(kept_.size(), 0);
    entrance.apply(trial_, terms_);
    double slope = 0;
    for (std::size_t i = 0; const Term term : side.marginal.terms())
      slope += terms_[i++] * gradient_[expansion_->position(subset, term)];
    return slope;
  };
  for (std::size_t step = 0; step < side.means.size(); ++step) {
    const double below = slope_at(step, -1);
    const double above = slope_at(step, 1);
    const double curvature = (below - above) / 2;
    if (!(curvature > 1e-4 && std::isfinite(curvature))) continue;
    side.means[step] += entrance.sds[step] * std::clamp((below + above) / 2 / curvature, -longest_newton_step,
                                                        longest_newton_step);
    side.sds[step] /= std::sqrt(curvature);
  }
}

std::optional<Attempt> SubsetJumps::flip(Subset& current, bool has_heavy_tails, Random& random) {
  const Spreads& spreads = has_heavy_tails ? wide_spreads : close_spreads;
  Flip flip;
  flips_.stand_at(current.chosen);
  if (!flips_.draw(random, flip)) return std::nullopt;
  const auto move = static_cast<std::size_t>(flip.kind);
  flips_.apply(flip);
  flips_.write_chosen(proposed_.chosen);
  if (!prepare(current)) return Attempt{move};
  measure_conditional(leaving_, current);
  measure_conditional(arriving_, proposed_);

  const auto centre = [](const Side& side, const Spread& spread) -> const std::vector<double>& {
    return spread.measured ? side.means : side.entrance.means;
  };
  const auto scale = [](const Side& side, const Spread& spread) -> const std::vector<double>& {
    return spread.measured ? side.sds : side.entrance.sds;
  };
  const auto log_proposal = [&](const Side& side) {
    std::array<double, std::tuple_size_v<Spreads>> parts{};
    std::ranges::transform(spreads, parts.begin(), [&](const Spread& spread) {
      return std::log(spread.weight) +
             log_density_of(side.values, centre(side, spread), scale(side, spread), spread.widening);
    });
    return log_sum_exp(parts);
  };
  const Spread* spread = spreads.data();
  for (double rest = random.uniform(); rest > spread->weight && spread != &spreads.back(); ++spread)
    rest -= spread->weight;
  for (std::size_t i = 0; i < arriving_.values.size(); ++i) {
    arriving_.values[i] =
        centre(arriving_, *spread)[i] + spread->widening * scale(arriving_, *spread)[i] * random.normal();
  }
  return Attempt{
      move,
      conclude(current, flip.log_selection, flip.log_reverse_selection,
               {.log_forward = log_proposal(arriving_), .log_reverse = log_proposal(leaving_)}, random)};
}

}  // namespace jrjc::family
