#pragma once

// A multivariate prior is often given to a container that is filled from several parameters. If that holds
// each of their elements once, they integrate to one, and need not be measured.

#include <optional>

#include "compiler/audit/findings.h"
#include "jrjc/function.h"

namespace jrjc::audit {

struct Rearrangement {
  const Term* term = nullptr;
  /// Unconstrained, and in no other term of the group.
  Names parameters;
};

/// A density of the library on the whole line or space, whose variate is filled from parameters as they are.
std::optional<Rearrangement> find_rearrangement(const DensityTerms& density, const Group& group);

/// A program of those parameters whose only term is `note(0, variate, 1, anchor)`, with a last coordinate
/// `anchor`.
std::shared_ptr<const CheckedProgram> variate_program(const DensityTerms& density,
                                                      const Rearrangement& rearrangement, HostFunction note);

}  // namespace jrjc::audit
