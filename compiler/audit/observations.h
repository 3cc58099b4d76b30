#pragma once

// Evidences compare only if they are densities of the same numbers. This finds which data a model describes.

#include <map>
#include <span>
#include <string>
#include <vector>

#include "compiler/audit/findings.h"
#include "compiler/audit/roles.h"

namespace jrjc::audit {

struct ObservationPlan {
  struct Variable {
    Observation observation;
    /// Their sum is the number of its elements that no likelihood takes.
    std::vector<Amount> omitted;
  };

  std::map<std::string, Variable> variables;
  /// Whether nothing else could be a likelihood.
  bool is_complete = true;
  /// Whether some constant is computed from observations, as a Jacobian is.
  bool has_observed_constant = false;
};

ObservationPlan plan_observations(const std::vector<Term>& terms, const Roles& roles,
                                  const Dependencies& dependencies, Probe& probe);

/// Gives `model`, whose priors are settled, its observations.
void settle_observations(const ObservationPlan& plan, std::span<const double> answers, ModelFindings& model);

/// A located sentence for each variable that two models seem to describe differently.
std::vector<std::string> compare_observations(std::span<const ModelFindings> models);

}  // namespace jrjc::audit
