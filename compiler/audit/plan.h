#pragma once

// For each parameter, what its prior's mass is in terms of the probe's answers.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "compiler/audit/priors.h"

namespace jrjc::audit {

/// One cause of a mass other than one.
struct Loss {
  /// The logarithm of the factor. Where `interval` is set, the number of copies of that probability.
  Amount amount;
  /// The `interval_key` of a probability that depends on parameters and is provably below one.
  std::string interval;
  /// The canonical distribution that is cut, if one is.
  std::string distribution;
  Location location;
  std::string reason;
  /// Where bounds cut a prior: the prior, which of the declared bounds do, and the prior truncated to them.
  const Prior* cut = nullptr;
  bool cuts_below = false;
  bool cuts_above = false;
  std::string truncated;
};

/// Elements with no prior.
struct Flat {
  /// The logarithm of the volume that falls to each: infinite, or NaN if it is not known.
  Amount log_volume;
  /// If it is infinite: a statement that gives the parameter a proper prior.
  std::string remedy;
};

struct ParameterPlan {
  const ast::Declaration* declaration = nullptr;
  Location location;
  /// Why the mass has no formula, whatever the data. Empty otherwise.
  std::string doubt;
  /// Why the mass is one, if there is no loss.
  std::string justification;
  Coverage coverage;
  Flat flat;
  std::vector<Loss> losses;
  /// The number of censored observations that it stands for.
  Amount censored;
};

struct Planner {
  const Dependencies& dependencies;
  const Ranges& ranges;
  Probe& probe;
};

/// The expressions on which a parameter's distribution is conditional: its bounds and its priors' inputs.
Expressions conditions_of(const ast::Declaration& parameter, std::span<const Prior> priors);

ParameterPlan plan_parameter(const Planner& planner, const ast::Statement& declaration,
                             const PriorTerms& sorted);

/// Adds to `plan` what the parameter's bounds cut from one univariate prior.
void plan_cut(const Planner& planner, const Prior& prior, ParameterPlan& plan);

Flat plan_flat(const Planner& planner, const ast::Declaration& parameter, bool has_priors);

}  // namespace jrjc::audit
