#pragma once

#include <vector>

#include "runtime/priors/varied_likelihood.h"

namespace jrjc::priors {

/// An observation, with the terms that depend on it.
struct Suspect {
  std::size_t observation = 0;
  std::vector<std::size_t> terms;
};

/// The few observations whose integrals differ most from the others'. A crude rule gives all of those at
/// once, by moving every observation in each evaluation. None if some term has two observations, or if
/// the rule misses the `typical` log mass.
std::vector<Suspect> find_suspects(VariedLikelihood& likelihood, std::size_t guess, double typical);

}  // namespace jrjc::priors
