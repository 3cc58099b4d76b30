#pragma once

// A mass that is infinite or unknown cancels between models in which it is the same. These say when it is.

#include <set>
#include <span>
#include <string>

#include "compiler/audit/findings.h"

namespace jrjc::audit {

/// Two are equal if their texts are, and if the values of their data are.
struct Identity {
  std::string text;
  /// Of the `data` block.
  Names data;

  auto operator<=>(const Identity&) const = default;
};

/// Of terms, with all that they are computed from.
Identity identity_of(const DensityTerms& density, std::span<const Term* const> terms);
/// Of a group's prior.
Identity identity_of(const DensityTerms& density, const Group& group);

/// What a unit of the parameter does to the distribution of the observations: one identity for each way by
/// which it reaches an argument of the likelihood. Flat priors are the same measure only if these are equal.
std::set<Identity> meaning_of(const DensityTerms& density, const PriorTerms& sorted,
                              std::string_view parameter);

}  // namespace jrjc::audit
