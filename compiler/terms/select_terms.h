#pragma once

// Programs that have only some of a density's terms.

#include <functional>
#include <memory>

#include "compiler/terms/classify.h"

namespace jrjc {

/// Says whether a term stays, and may rewrite its statement.
using TermEdit = std::function<bool(const Term& term, ast::Statement& statement)>;

/// The tree with the terms that `edit` keeps, and only the statements that those need. With `keeps_output`,
/// the transformed parameters and generated quantities are computed too.
ast::Program select_terms(const DensityTerms& density, const TermEdit& edit, bool keeps_output = false);

/// Leaves only these parameters. The rest keep their sizes and have no values.
void keep_parameters(ast::Program& tree, const Names& kept);

/// The prior has the terms that are constant. The Jacobian is what `jacobian +=` adds.
std::shared_ptr<const CheckedProgram> program_of_role(const DensityTerms& density, TermRole role);

/// The whole program but for its likelihood.
std::shared_ptr<const CheckedProgram> without_likelihood(const DensityTerms& density);

}  // namespace jrjc
