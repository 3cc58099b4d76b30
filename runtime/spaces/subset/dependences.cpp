#include "runtime/spaces/subset/dependences.h"

#include <cmath>

namespace jrjc::family {
namespace {

constexpr std::size_t most_regressors = 16;
/// Each of a total's sixteen equal parts has three times this squared correlation with it.
constexpr double least_squared_correlation = 0.02;

/// The part of H among `terms` that is left when the linear and the forced terms are integrated out.
std::vector<double> partial_precision(const Expansion& expansion, std::span<const Candidate> forced,
                                      std::span<const Term> terms) {
  Marginal given;
  given.reset(expansion, forced);
  const std::size_t known = given.terms().size();
  const std::size_t size = terms.size();
  std::vector<double> entries(size * known);
  std::vector<double> regressions(size * known);
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t k = 0; k < known; ++k) {
      const double entry = entries[i * known + k] = expansion.entry(terms[i], given.terms()[k]);
      for (std::size_t j = 0; j < known; ++j)
        regressions[i * known + j] += entry * given.covariance()[k * known + j];
    }
  }
  std::vector<double> partial(size * size);
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = 0; j < size; ++j) {
      double& entry = partial[i * size + j] = expansion.entry(terms[i], terms[j]);
      for (std::size_t k = 0; k < known; ++k) entry -= entries[i * known + k] * regressions[j * known + k];
    }
  }
  return partial;
}

/// `target` and then its regressors, by a Cholesky factorisation that pivots on the best one.
std::vector<std::size_t> select_forward(std::span<const double> partial, std::size_t size,
                                        std::size_t target) {
  const auto row = [&](std::size_t i) {
    const std::span<const double> entries = partial.subspan(i * size, size);
    return std::vector(entries.begin(), entries.end());
  };
  std::vector<double> with_target = row(target);
  std::vector<double> own(size);
  for (std::size_t i = 0; i < size; ++i) own[i] = i == target ? 0 : partial[i * (size + 1)];
  std::vector<std::vector<double>> factor;
  std::vector<std::size_t> path{target};
  while (factor.size() < most_regressors) {
    double best = least_squared_correlation * with_target[target];
    std::size_t pivot = size;
    for (std::size_t i = 0; i < size; ++i) {
      if (!(own[i] > 0 && with_target[i] * with_target[i] > best * own[i])) continue;
      best = with_target[i] * with_target[i] / own[i];
      pivot = i;
    }
    if (pivot == size) break;
    std::vector<double> column = row(pivot);
    for (const std::vector<double>& earlier : factor) {
      const double weight = earlier[pivot];
      for (std::size_t i = 0; i < size; ++i) column[i] -= weight * earlier[i];
    }
    const double scale = 1 / std::sqrt(own[pivot]);
    const double explained = with_target[pivot] * scale;
    for (std::size_t i = 0; i < size; ++i) {
      column[i] *= scale;
      own[i] -= column[i] * column[i];
      with_target[i] -= explained * column[i];
    }
    own[pivot] = 0;
    path.push_back(pivot);
    factor.push_back(std::move(column));
  }
  return path;
}

}  // namespace

std::vector<std::vector<Candidate>> find_dependences(const Expansion& expansion,
                                                     std::span<const Candidate> forced,
                                                     std::span<const Candidate> open) {
  std::vector<Term> terms;
  std::vector<Candidate> owners;
  for (const Candidate candidate : open) {
    for (std::size_t slot = 0; slot < expansion.width(candidate); ++slot) {
      terms.push_back(expansion.term(candidate, slot));
      owners.push_back(candidate);
    }
  }
  const std::vector<double> partial = partial_precision(expansion, forced, terms);
  std::vector<std::vector<Candidate>> blocks(terms.size());
  for (std::size_t target = 0; target < terms.size(); ++target) {
    for (const std::size_t i : select_forward(partial, terms.size(), target))
      blocks[target].push_back(owners[i]);
  }
  return blocks;
}

}  // namespace jrjc::family
