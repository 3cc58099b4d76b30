#pragma once

// Sorts a model's terms into priors, likelihoods, constants and the rest.

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/audit/parts.h"
#include "compiler/audit/ranges.h"

namespace jrjc::audit {

/// A term that depends on no parameter.
struct Constant {
  /// NaN if the probe cannot compute it.
  Amount amount;
  /// The canonical distribution, if it is a logarithm of that one's tail or interval probability.
  std::string distribution;
  /// Computed from observations, and so part of the likelihood unless it is just what a prior lacks.
  bool is_observed = false;
  Location location;
};

/// Copies of the log probability, which depends on parameters, that a prior's distribution gives an interval.
struct Correction {
  /// As `interval_key` gives it.
  std::string interval;
  Amount copies;
  const Term* term = nullptr;
  Names parameters;
};

/// Something other than its prior that shapes a parameter's distribution before any data are seen.
struct Doubt {
  const Term* term = nullptr;
  std::string reason;
};

struct Roles {
  std::map<std::string_view, std::vector<Prior>> priors;
  std::map<std::string_view, std::vector<Doubt>> doubts;
  std::vector<Constant> constants;
  std::vector<Correction> corrections;
};

/// Also narrows `ranges` to the priors' supports. The result points into `terms`.
Roles assign_roles(const std::vector<Term>& terms, const Dependencies& dependencies, Ranges& ranges,
                   Probe& probe);

/// Equal for two calls only if their distributions give the same probability to the interval. Either end may
/// be null.
std::string interval_key(const ast::Call& call, const ast::Expression* lower, const ast::Expression* upper,
                         const Frames& frames, const Dependencies& dependencies);

/// Whether the call's distribution is symmetric about `point`.
bool is_centred_at(const ast::Expression& call, const ast::Expression& point);

/// `line 12`, for a reason.
std::string line_of(const Location& location);

}  // namespace jrjc::audit
