#pragma once

// A likelihood, term by term. A pointwise term is one element of a vectorised density or of a summed
// container, or else all that one pass of a loop adds.

#include <cstddef>
#include <functional>
#include <memory>
#include <span>

#include "compiler/terms/classify.h"

namespace jrjc {

/// The member variable that says for how many terms a pointwise program has room.
inline constexpr const char* pointwise_capacity = "@capacity";

/// A tree whose draw is its parameters, the number of pointwise terms, the total of each term in `apart`, and
/// then, for as many pointwise terms as there is room, their values and the numbers of the statements or
/// loops that gave them. `included` picks the other terms.
ast::Program pointwise_tree(const DensityTerms& density, const std::function<bool(const Term&)>& included,
                            std::span<const Term* const> apart = {});

/// A program with `count` more coordinates, whose density is the sum of the likelihood's pointwise terms with
/// those as weights.
std::shared_ptr<const CheckedProgram> weighted_likelihood(const DensityTerms& density, std::size_t count);

}  // namespace jrjc
