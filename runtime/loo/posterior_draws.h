#pragma once

#include <span>
#include <string>
#include <vector>

#include "runtime/draws/scratch.h"
#include "runtime/draws/tally.h"
#include "runtime/spaces/space.h"

namespace jrjc::loo {

/// Unconstrained draws of one model. Beyond a few megabytes they are in a temporary file.
class PosteriorDraws {
 public:
  void add(std::span<const double> point, double log_density);

  [[nodiscard]] std::size_t size() const { return offsets_.size(); }
  /// Up to a constant.
  [[nodiscard]] std::span<const double> log_densities() const { return log_densities_; }
  /// Threads may call it at the same time.
  [[nodiscard]] std::vector<double> point(std::size_t draw) const;

  /// Why they may not be from the posterior, or empty.
  std::string doubt;

 private:
  Scratch scratch_{{}, 8 << 20};
  std::size_t dimension_ = 0;
  std::vector<std::uint64_t> offsets_;
  std::vector<double> log_densities_;
};

/// The draws that a run made in the model, thinned if they are very many. If they are too few, the model is
/// sampled alone, from some of them.
PosteriorDraws posterior_draws(const Space& space, const ModelKey& key,
                               std::span<const ChainTally* const> tallies, const SpaceOptions& options);

/// A stream of the run's seed that no chain has, and that differs between models.
std::uint64_t stream_of(const ModelKey& key);

}  // namespace jrjc::loo
