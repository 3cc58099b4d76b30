#pragma once

#include "runtime/spaces/subset/subset_family.h"

namespace jrjc::family {

/// Audits the family, and subtracts the log of what is divided out of each member from its log prior, so the
/// model prior itself must have been recorded. Every start of `order` that has the forced candidates is a
/// member. Refuses a mass that is no product of a factor for the size and one for each candidate.
void divide_out(const JsonNode& manifest, std::span<const Candidate> order, SubsetFamily& family,
                Space& space);

}  // namespace jrjc::family
