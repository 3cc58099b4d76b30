#pragma once

#include <map>
#include <memory>
#include <vector>

#include "runtime/spaces/space.h"
#include "runtime/summary/summarize.h"

namespace jrjc::loo {

class LikelihoodCode;

/// Leave-one-out cross-validation of the models of a space, which must have been compiled with `unconstrain`.
class CrossValidation {
 public:
  /// Both must outlive it. Throws InputError if a model's likelihood cannot be taken apart, so that this is
  /// known before any sampling.
  CrossValidation(const Space& space, const SpaceOptions& options);

  /// Fills in the record's `loo` and `loo_warnings`: for every listed model, or for the first few of a
  /// family's `ranked` ones. `tallies` may be empty. Only Interrupted and RunError are thrown.
  void run(std::span<const ModelSummary> ranked, Tallies tallies, RunRecord& record) const;

 private:
  const Space* space_;
  const SpaceOptions* options_;
  std::map<const BoundModel*, std::shared_ptr<const LikelihoodCode>> code_;
};

}  // namespace jrjc::loo
