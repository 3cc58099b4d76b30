#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "runtime/spaces/subset/expansion_fit.h"

namespace jrjc::family {

/// A member, with Laplace's approximation to its compiled density.
struct Peak {
  std::vector<Candidate> chosen;
  /// Of the shared coordinates that move between peaks, and then of each candidate's slots.
  std::vector<double> means, covariance;
  /// With the member's prior.
  double log_mass = 0;

  void transfer(Archive& archive) { archive(chosen, means, covariance, log_mass); }
};

/// Where the shared coordinates `moved` and then the slots of `candidates` lie in the point of `subset`.
std::vector<std::size_t> positions_of(const SubsetFamily& family, const Subset& subset,
                                      std::span<const std::size_t> moved,
                                      std::span<const Candidate> candidates);

/// Newton's method from where `expansion`, which was fitted at `origin`, expects the mode. Where the scales
/// have no mode, as in a funnel, they stay at the origin's. Nothing if that fails too.
std::optional<Peak> fit_peak(const SubsetFamily& family, const ExpansionOrigin& origin,
                             const Expansion& expansion, std::span<const std::size_t> moved,
                             const std::vector<Candidate>& chosen);

}  // namespace jrjc::family
