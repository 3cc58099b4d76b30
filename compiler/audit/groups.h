#pragma once

#include <span>
#include <vector>

#include "compiler/audit/findings.h"

namespace jrjc::audit {

/// Terms that tie these parameters' masses together.
struct Tie {
  const Term* term = nullptr;
  Names members;
};

/// Splits into independent groups the `seeds`, the parameters that `restrictions` cut, and all that their
/// priors are conditional on. Any other parameter's prior integrates out.
std::vector<Group> find_groups(const DensityTerms& density, const PriorTerms& sorted, const Names& seeds,
                               std::span<const Tie> ties, std::span<const Restriction* const> restrictions);

/// The program whose density is the group's prior, on its parameters alone.
std::shared_ptr<const CheckedProgram> prior_program(const DensityTerms& density, const Group& group);

/// All that shapes the group's prior.
Expressions inputs_of(const Group& group, const Dependencies& dependencies);

}  // namespace jrjc::audit
