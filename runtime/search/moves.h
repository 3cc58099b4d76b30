#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "runtime/approx/mixture.h"
#include "runtime/search/landscape.h"

namespace jrjc::search {

/// A point in scores, within the domain and with its height finite.
struct Walker {
  std::vector<double> scores;
  double height = 0;
};

/// The log ratio of the posterior to a standard normal, up to a constant.
double log_likelihood_of(const Walker& walker);

/// What some moves keep. By default it is the posterior.
struct Target {
  /// Of that ratio.
  double power = 1;
  /// The power of the importance weight by which the density is raised where that weight is above
  /// `log_total`.
  double boost = 0;
  double log_total = 0;
};

/// Markov steps that are guided by a mixture, and need neither gradients nor tuning.
class Moves {
 public:
  /// Both must outlive it.
  Moves(Landscape& landscape, Mixture& mixture, const Target& target = {})
      : landscape_(&landscape), mixture_(&mixture), target_(target) {}

  /// The walker's height is finite.
  double log_target(const Walker& walker);

  /// Metropolis-Hastings steps to draws of the mixture. Returns their mean probability of acceptance.
  double leap(Walker& walker, std::size_t attempts, Random& random);
  /// Draws a component given the point, and takes an elliptical slice step about it (Murray, Adams and MacKay
  /// 2010; Nishihara, Murray and Adams 2014).
  void slide(Walker& walker, Random& random);

 private:
  /// Of the target to the mixture, given the mixture's log density.
  [[nodiscard]] double log_weight(const Walker& walker, double log_proposal) const;

  Landscape* landscape_;
  Mixture* mixture_;
  Target target_;
  Walker proposed_;
  std::vector<double> offset_;
};

}  // namespace jrjc::search
