#pragma once

// Sorts the terms that are no likelihood by what they do to the prior's mass.

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/audit/parts.h"
#include "compiler/audit/ranges.h"
#include "compiler/terms/classify.h"

namespace jrjc::audit {

/// A term that depends on no parameter.
struct Constant {
  /// NaN if the probe cannot compute it.
  Amount amount;
  /// The canonical distribution, if it is a logarithm of that one's tail or interval probability.
  std::string distribution;
  /// The parameter whose prior it was written in one statement with, if any.
  std::string_view parameter;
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

/// Something other than a density of the library that shapes a parameter's prior.
struct Doubt {
  const Term* term = nullptr;
  std::string reason;
};

/// In place of a letter of `argument_ranges`, for a call that does its own rejecting.
inline constexpr char own_check = '!';

/// Something that may reject values of the parameters whatever the observations are.
struct Restriction {
  const Term* term = nullptr;
  /// Of a density: the arguments that may leave their range, each with its letter of `argument_ranges`. Empty
  /// if the term itself rejects.
  std::vector<std::pair<const ast::Expression*, char>> arguments;
  Names parameters;
  std::string reason;
};

struct PriorTerms {
  std::map<std::string_view, std::vector<Prior>> priors;
  std::map<std::string_view, std::vector<Doubt>> doubts;
  std::vector<Constant> constants;
  std::vector<Correction> corrections;
  std::vector<Restriction> restrictions;
  /// Parameters that stand for observations which were censored, and which are missing.
  Names censored, missing;

  [[nodiscard]] std::span<const Prior> priors_of(std::string_view parameter) const;
};

/// Also narrows `ranges` to the priors' supports. The result points into `density`.
PriorTerms sort_priors(const DensityTerms& density, Ranges& ranges, Probe& probe);

/// Equal for two calls only if their distributions give the same probability to the interval. Either end may
/// be null.
std::string interval_key(const ast::Call& call, const ast::Expression* lower, const ast::Expression* upper,
                         const Frames& frames, const Dependencies& dependencies);

/// Whether the call's distribution is symmetric about `point`.
bool is_centred_at(const ast::Expression& call, const ast::Expression& point);

/// `line 12`, for a reason.
std::string line_of(const Location& location);

}  // namespace jrjc::audit
