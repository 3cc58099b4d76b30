#include "runtime/spaces/subset/collinear_pairs.h"

#include <algorithm>

namespace jrjc::family {

std::vector<CandidatePair> find_collinear_pairs(const Expansion& expansion, const SubsetPrior& prior) {
  constexpr double least_squared_correlation = 0.7;
  std::vector<Candidate> core;
  for (Candidate candidate = 0; expansion.width > 0 && candidate < prior.candidates(); ++candidate) {
    if (prior.is_forced[candidate] == 0 &&
        expansion.core_positions[expansion.term(candidate, 0)] != Expansion::outside)
      core.push_back(candidate);
  }
  Marginal forced;
  forced.reset(expansion, prior.always);
  Marginal alone;
  Marginal both;
  const std::size_t first = forced.terms().size();
  const auto variance = [&](const Marginal& marginal) {
    return marginal.covariance()[first * (marginal.terms().size() + 1)];
  };
  std::vector<CandidatePair> pairs;
  for (const Candidate candidate : core) {
    alone = forced;
    alone.add(candidate);
    // The nearest is the one that inflates the candidate's variance most.
    double greatest = variance(alone) / (1 - least_squared_correlation);
    Candidate nearest = Marginal::nobody;
    for (const Candidate other : core) {
      if (other == candidate) continue;
      both = alone;
      both.add(other);
      if (!(variance(both) > greatest)) continue;
      greatest = variance(both);
      nearest = other;
    }
    const CandidatePair pair = std::minmax(candidate, nearest);
    if (nearest != Marginal::nobody && std::ranges::count(pairs, pair) == 0) pairs.push_back(pair);
  }
  return pairs;
}

}  // namespace jrjc::family
