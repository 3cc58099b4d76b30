#include "runtime/spaces/subset/determinant_power.h"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>
#include <vector>

#include "support/running_moments.h"

namespace jrjc::family {
namespace {

/// Where no log determinant differs from another by this much, the power hardly matters.
constexpr double least_contrast = 0.01;
/// Below this, what is found is rounding error.
constexpr double least_power = 0.05;

/// Half the log determinant of the candidates' part of H.
double half_log_determinant(const Expansion& expansion, std::span<const Candidate> candidates) {
  std::vector<Term> terms;
  for (const Candidate candidate : candidates) {
    for (std::size_t slot = 0; slot < expansion.width(candidate); ++slot)
      terms.push_back(expansion.term(candidate, slot));
  }
  std::vector<double> matrix;
  for (const Term row : terms) {
    for (const Term column : terms) matrix.push_back(expansion.entry(row, column));
  }
  if (!factorise(matrix, terms.size())) return not_defined;
  double sum = 0;
  for (std::size_t i = 0; i < terms.size(); ++i) sum += std::log(matrix[i * (terms.size() + 1)]);
  return sum;
}

}  // namespace

double measure_determinant_power(const SubsetFamily& family, const Subset& reference, Subset& probe,
                                 const Expansion& expansion) {
  const SubsetPrior& prior = family.prior;
  std::vector<Candidate> core;
  for (Candidate candidate = 0; candidate < prior.candidates(); ++candidate) {
    if (prior.is_forced[candidate] == 0 && expansion.width(candidate) > 0 &&
        expansion.core_positions[expansion.term(candidate, 0)] != Expansion::outside)
      core.push_back(candidate);
  }
  const std::size_t forced = prior.always.size();
  if (core.size() < 3 || forced + 1 < prior.min_size || forced + 2 > family.largest_runnable) return 0;
  const auto closeness = [&](Candidate first, Candidate second) {
    const Term row = expansion.term(first, 0);
    const Term column = expansion.term(second, 0);
    return std::abs(expansion.entry(row, column)) /
           std::sqrt(expansion.entry(row, row) * expansion.entry(column, column));
  };
  Candidate centre = core[0];
  Candidate near = core[1];
  double closest = 0;
  for (std::size_t i = 0; i < core.size(); ++i) {
    for (std::size_t k = 0; k < i; ++k) {
      if (const double found = closeness(core[i], core[k]); found > closest)
        std::tie(closest, centre, near) = std::tuple(found, core[i], core[k]);
    }
  }
  const Candidate far = std::ranges::min(core, {}, [&](Candidate each) { return closeness(centre, each); });
  if (far == centre) return 0;

  // Members of equal sizes are compared, so a prior that depends on the size drops out.
  double expected = 0;
  double found = 0;
  for (auto [sign, chosen] : std::initializer_list<std::pair<double, std::vector<Candidate>>>{
           {1, {centre, near}}, {-1, {near}}, {-1, {centre, far}}, {1, {far}}}) {
    chosen.insert(chosen.end(), prior.always.begin(), prior.always.end());
    std::ranges::sort(chosen);
    probe.chosen = chosen;
    if (!probe.select()) return 0;
    std::ranges::fill(probe.state.point, 0);
    for (std::size_t i = 0; i < family.shared.size(); ++i)
      probe.state.point[probe.shared_at(i)] = reference.state.point[reference.shared_at(i)];
    found += sign * probe.evaluator->log_density(probe.state.point);
    expected += sign * half_log_determinant(expansion, chosen);
  }
  if (!(std::abs(expected) > least_contrast && found / expected > least_power)) return 0;
  return std::min(found / expected, 1.0);
}

}  // namespace jrjc::family
