#pragma once

#include <map>
#include <span>
#include <vector>

#include "compiler/audit/likelihood.h"
#include "runtime/priors/observations.h"
#include "runtime/priors/subject.h"

namespace jrjc::priors {

/// One way to take a likelihood in which its integral is the same at all points that were tried.
struct Reading {
  Observations observations;
  double log_mass = 0;
  /// For each of the plan's loose terms, whether it is part of the likelihood.
  std::vector<bool> has_loose;
};

struct Readings {
  /// The likeliest first.
  std::vector<Reading> found;
  /// If there is none: why, as a clause.
  std::string failure;
  /// Whether it was found not to be normalised, and not just impossible to check.
  bool is_wrong = false;
};

/// The terms of a likelihood that must be summed or integrated over the observations.
class WrittenLikelihood {
 public:
  WrittenLikelihood(const Subject& subject, const audit::LikelihoodPlan& plan)
      : subject_(subject), plan_(plan) {}

  /// For the subject's member. With `keeps_roles`, the loose terms are taken as they are classified.
  Readings read(bool keeps_roles);

 private:
  using Points = std::vector<std::vector<double>>;

  [[nodiscard]] Points posterior_points() const;
  [[nodiscard]] std::vector<std::vector<double>> columns_beside(const Names& variables) const;
  Readings read(const Names& variables, bool holds_statistics, const Points& points, bool keeps_roles);

  const Subject& subject_;
  const audit::LikelihoodPlan& plan_;
  std::map<std::pair<Names, bool>, std::shared_ptr<const Model>> models_;
};

}  // namespace jrjc::priors
