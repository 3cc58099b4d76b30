#include "compiler/structure/plain_prior.h"

#include <algorithm>

#include "compiler/terms/select_terms.h"
#include "compiler/terms/trees.h"

namespace jrjc {

std::shared_ptr<const CheckedProgram> plain_prior(const DensityTerms& density) {
  const auto is_of_parameter = [&](const ast::Expression* probability) {
    const auto& arguments = std::get<ast::Call>(probability->node).arguments;
    const Dependencies::Origins origins = density.dependencies.origins(arguments.front());
    return !origins.parameters.empty() && origins.are_unchanged;
  };
  const auto stays = [&](const Term& term, ast::Statement& /*statement*/) {
    if (term.role != TermRole::Prior || term.kind != Term::Kind::Addend) return false;
    const Expressions probabilities = density.dependencies.reach({&term.value}).probabilities;
    return !probabilities.empty() && std::ranges::all_of(probabilities, is_of_parameter);
  };
  return trees::with_tree(density.program, select_terms(density, stays), "plain prior");
}

}  // namespace jrjc
