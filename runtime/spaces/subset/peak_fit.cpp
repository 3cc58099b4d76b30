#include "runtime/spaces/subset/peak_fit.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/running_moments.h"

namespace jrjc::family {
namespace {

constexpr struct NewtonSettings {
  int most_steps = 20, most_halvings = 20;
  /// The squared length of the last step, in standard deviations.
  double converged_step = 0.05;
  /// Of a difference of gradients, in conditional standard deviations.
  double secant = 0.1;
} settings;

/// Multiplies by the inverse of the matrix whose Cholesky factor is given.
void solve(std::span<const double> factor, std::span<double> values) {
  const std::size_t size = values.size();
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t k = 0; k < i; ++k) values[i] -= factor[i * size + k] * values[k];
    values[i] /= factor[i * (size + 1)];
  }
  for (std::size_t i = size; i-- > 0;) {
    values[i] /= factor[i * (size + 1)];
    for (std::size_t k = 0; k < i; ++k) values[k] -= factor[i * size + k] * values[i];
  }
}

/// Over some coordinates of a subset's point, which it moves.
class Newton {
 public:
  /// `sds` are guesses. A coordinate that `is_held` stays, and keeps its guess.
  Newton(Subset& subset, std::vector<std::size_t> positions, std::vector<double> sds,
         std::vector<char> is_held)
      : subset_(subset),
        positions_(std::move(positions)),
        sds_(std::move(sds)),
        is_held_(std::move(is_held)),
        above_(subset.state.point.size()),
        below_(above_) {}

  std::optional<Peak> run() {
    const std::size_t size = positions_.size();
    for (int step = 0; step < settings.most_steps; ++step) {
      const double value = subset_.evaluator->log_density_gradient(subset_.state.point, above_);
      std::vector<double> slopes(size);
      for (std::size_t i = 0; i < size; ++i) slopes[i] = is_held_[i] != 0 ? 0 : above_[positions_[i]];
      if (!std::isfinite(value) || !measure_precision()) break;
      const std::optional<double> damping = factorise_damped();
      if (!damping) break;
      std::vector<double> move = slopes;
      solve(factor_, move);
      const double length = std::inner_product(move.begin(), move.end(), slopes.begin(), 0.0);
      if (*damping == 0 && length < settings.converged_step) return conclude(value + length / 2, move);
      // At a kink no step gains, although the slope is not zero.
      if (!advance(value, move)) return *damping == 0 ? conclude(value, std::vector<double>(size)) : none;
    }
    return none;
  }

 private:
  static constexpr std::nullopt_t none = std::nullopt;

  bool measure_precision() {
    const std::size_t size = positions_.size();
    std::vector<double>& point = subset_.state.point;
    precision_.assign(size * size, 0);
    for (std::size_t i = 0; i < size; ++i) {
      if (is_held_[i] != 0) {
        precision_[i * (size + 1)] = 1 / (sds_[i] * sds_[i]);
        continue;
      }
      const double centre = point[positions_[i]];
      const double step = settings.secant * sds_[i];
      point[positions_[i]] = centre + step;
      double sum = subset_.evaluator->log_density_gradient(point, above_);
      point[positions_[i]] = centre - step;
      sum += subset_.evaluator->log_density_gradient(point, below_);
      point[positions_[i]] = centre;
      if (!std::isfinite(sum)) return false;
      for (std::size_t k = 0; k < size; ++k) {
        const double half =
            is_held_[k] != 0 ? 0 : (below_[positions_[k]] - above_[positions_[k]]) / (4 * step);
        precision_[i * size + k] += half;
        precision_[k * size + i] += half;
      }
      if (precision_[i * (size + 1)] > 0) sds_[i] = 1 / std::sqrt(precision_[i * (size + 1)]);
    }
    return true;
  }

  /// Returns the multiple of the diagonal that had to be added (Marquardt 1963).
  std::optional<double> factorise_damped() {
    const std::size_t size = positions_.size();
    for (int power = 0; power < 10; ++power) {
      const double damping = power == 0 ? 0 : std::pow(10.0, power - 6);
      factor_ = precision_;
      for (std::size_t i = 0; i < size; ++i) factor_[i * (size + 1)] += damping / (sds_[i] * sds_[i]);
      if (size == 0 || factorise(factor_, size)) return damping;
    }
    return none;
  }

  bool advance(double value, std::span<const double> move) {
    std::vector<double>& point = subset_.state.point;
    std::vector<double> trial = point;
    for (int halving = 0; halving < settings.most_halvings; ++halving) {
      for (std::size_t i = 0; i < move.size(); ++i)
        trial[positions_[i]] = point[positions_[i]] + std::ldexp(move[i], -halving);
      if (!(subset_.evaluator->log_density(trial) > value)) continue;
      point = trial;
      return true;
    }
    return false;
  }

  [[nodiscard]] std::optional<Peak> conclude(double value, std::span<const double> move) const {
    const std::size_t size = positions_.size();
    Peak peak{.chosen = subset_.chosen, .covariance = std::vector<double>(size * size), .log_mass = value};
    for (std::size_t i = 0; i < size; ++i) {
      peak.means.push_back(subset_.state.point[positions_[i]] + move[i]);
      peak.covariance[i * (size + 1)] = 1;
      solve(factor_, std::span(peak.covariance).subspan(i * size, size));
      peak.log_mass += half_log_two_pi - std::log(factor_[i * (size + 1)]);
    }
    if (!std::isfinite(peak.log_mass)) return none;
    return peak;
  }

  Subset& subset_;
  std::vector<std::size_t> positions_;
  std::vector<double> sds_;
  std::vector<char> is_held_;
  std::vector<double> above_, below_, precision_, factor_;
};

}  // namespace

std::vector<std::size_t> positions_of(const SubsetFamily& family, const Subset& subset,
                                      std::span<const std::size_t> moved,
                                      std::span<const Candidate> candidates) {
  std::vector<std::size_t> positions;
  for (const std::size_t index : moved) positions.push_back(subset.shared_at(index));
  for (const Candidate candidate : candidates) {
    for (std::size_t slot = 0; slot < family.width(candidate); ++slot)
      positions.push_back(subset.slot_at(candidate, slot));
  }
  return positions;
}

std::optional<Peak> fit_peak(const SubsetFamily& family, const ExpansionOrigin& origin,
                             const Expansion& expansion, std::span<const std::size_t> moved,
                             const std::vector<Candidate>& chosen) {
  Subset subset(family);
  subset.chosen = chosen;
  if (!subset.select()) return std::nullopt;
  std::vector<double> start(subset.state.point.size());
  std::vector<double> guesses(start.size());
  std::vector<char> is_term(start.size());
  for (std::size_t i = 0; i < family.shared.size(); ++i) {
    start[subset.shared_at(i)] = origin.point[family.shared[i].at(family.prior.entries(origin.chosen))];
    guesses[subset.shared_at(i)] = origin.scales[i];
  }
  Marginal marginal;
  marginal.reset(expansion, chosen);
  for (std::size_t i = 0; const Term term : marginal.terms()) {
    const std::size_t position = expansion.position(subset, term);
    start[position] = expansion.origin(term) + marginal.means()[i++];
    guesses[position] = 1 / std::sqrt(expansion.entry(term, term));
    is_term[position] = 1;
  }
  const std::vector<std::size_t> positions = positions_of(family, subset, moved, chosen);
  for (const bool holds : {false, true}) {
    std::vector<double> sds;
    std::vector<char> is_held;
    for (const std::size_t position : positions) {
      sds.push_back(guesses[position]);
      is_held.push_back(holds && is_term[position] == 0 ? 1 : 0);
    }
    subset.state.point = start;
    std::optional<Peak> peak = Newton(subset, positions, std::move(sds), std::move(is_held)).run();
    if (!peak) continue;
    peak->log_mass += family.prior.log_probability(chosen);
    return peak;
  }
  return std::nullopt;
}

}  // namespace jrjc::family
