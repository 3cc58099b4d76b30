#pragma once

#include <cstdint>
#include <vector>

#include "jrjc/summary.h"
#include "runtime/approx/pilot.h"
#include "runtime/latent/shared_fit.h"
#include "runtime/search/shared_search.h"

namespace jrjc {

/// One independent estimate of the log integral of a density: a pilot run, and then bridge sampling between
/// fresh draws of the density and of the pilot's approximation. Each call is short, and it can be saved
/// between them.
class EvidenceRun {
 public:
  /// `density` must outlive it. `order` is as in Mixture.
  /// It first waits for `search`, whose mixture takes the place of the pilot if it has one.
  EvidenceRun(Density& density, const KernelSettings& kernel, std::vector<std::size_t> order,
              SearchHandle search = SearchHandle());

  /// As for a Pilot.
  void begin(State start, std::int64_t length);
  void advance(Random& random);
  /// Makes a run that is done go on for this many more draws.
  void extend(std::int64_t draws) { remaining_ = pilot.state.point.empty() ? 0 : draws; }
  /// Extends a run that is done if its MCSE is above `target`, up to `most_draws` in all.
  void refine(double target, std::int64_t most_draws);
  /// Frees the draws of a run that is done and will not be extended.
  void close() { at_posterior_ = at_proposal_ = {}; }

  [[nodiscard]] bool done() const { return pilot.done() && remaining_ == 0; }
  [[nodiscard]] double progress() const;
  [[nodiscard]] std::int64_t draws() const { return std::ssize(at_posterior_); }
  /// Of a run that is done.
  [[nodiscard]] const Estimate& log_evidence() const { return log_evidence_; }
  /// If so, its MCSE may be too small.
  [[nodiscard]] bool has_heavy_tail() const { return has_heavy_tail_; }

  [[nodiscard]] const SearchHandle& search() const { return search_; }

  void transfer(Archive& archive);

  Pilot pilot;
  /// If it gives a fit, that takes the place of the pilot. Set it before anything else.
  SharedLatentFit latent;

 private:
  void adopt_latent_fit();
  void adopt_mixture();
  /// How many proposals in a row share their scales.
  [[nodiscard]] std::size_t group_size() const;
  /// Draws and weighs those that the draws of the density are still owed.
  void weigh_proposals(Random& random);

  SearchHandle search_;
  /// Draws of the density, and proposals for those that have been made.
  std::int64_t remaining_ = 0, owed_ = 0;
  std::vector<double> at_posterior_, at_proposal_;
  Estimate log_evidence_;
  bool has_heavy_tail_ = false;
  std::vector<double> proposed_;
};

}  // namespace jrjc
