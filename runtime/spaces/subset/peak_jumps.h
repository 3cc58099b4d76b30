#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "runtime/jumps/jump_plan.h"
#include "runtime/spaces/subset/peak_fit.h"
#include "support/categorical.h"

namespace jrjc::family {

/// One chain's peaks among the subsets, and its jumps between them over members that no flip would cross.
class PeakJumps {
 public:
  /// `family` must outlive it.
  explicit PeakJumps(const SubsetFamily& family) : family_(&family), proposed_(family) {}

  /// Searches from `origin`, and adds what it finds to the peaks. If `current` is at none that matters, takes
  /// it to the best and returns true, so this is for warm-up alone.
  bool search(const ExpansionOrigin& origin, Subset& current);

  /// Raises the guesses at inclusion so that an expansion has the cross terms of every peak that matters.
  void vouch_for(std::span<double> inclusion) const;
  /// How many jumps an iteration should attempt.
  [[nodiscard]] double attempts() const;

  /// Replaces a peak that `current` contains by another, and keeps its other candidates. What both peaks have
  /// keeps its standardised value, and what enters is drawn (Green 2003). Nothing if no such pair was drawn.
  std::optional<Attempt> jump(Subset& current, Random& random);

  void transfer(Archive& archive);

 private:
  /// A peak's Gaussian, with the coordinates that another peak has too in front.
  struct End {
    std::vector<Candidate> candidates;
    std::size_t common = 0;
    std::vector<double> means, factor;
    /// Not a number if there is no factor.
    double log_determinant = 0;
  };

  void choose_moved(const Expansion& expansion);
  void add_peaks(const ExpansionOrigin& origin);
  void weigh();
  bool go_to_best(Subset& current);
  [[nodiscard]] std::vector<std::size_t> peaks_within(const Subset& subset) const;
  const End& end_at(std::size_t own, std::size_t other);

  const SubsetFamily* family_;
  /// The shared coordinates that change in a jump.
  std::vector<std::size_t> moved_;
  /// The best first.
  std::vector<Peak> peaks_;

  std::vector<double> shares_;
  Categorical destinations_;
  std::map<std::pair<std::size_t, std::size_t>, End> ends_;
  Subset proposed_;
};

}  // namespace jrjc::family
