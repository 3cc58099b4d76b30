#include "runtime/spaces/without_likelihood.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <deque>

#include "compiler/terms/select_terms.h"
#include "runtime/model/parts.h"

namespace jrjc {

std::vector<std::shared_ptr<const CheckedProgram>> priors_alone(
    std::span<const std::shared_ptr<const CheckedProgram>> programs,
    std::vector<std::string> member_variables, const SpaceOptions& options) {
  std::vector<const CheckedProgram*> all;
  for (const auto& program : programs) all.push_back(program.get());
  TermHints hints = hints_of(options.observed, all);
  hints.member_variables = std::move(member_variables);
  std::deque<DensityTerms> densities;
  std::vector<DensityTerms*> together;
  for (const auto& program : programs) together.push_back(&densities.emplace_back(program, hints));
  share_observed(together);

  std::vector<std::shared_ptr<const CheckedProgram>> priors;
  for (const DensityTerms& density : densities) {
    priors.push_back(without_likelihood(density));
    std::set<int> lines;
    for (const Term& term : density.terms) {
      if (term.role == TermRole::Likelihood) lines.insert(term.location.line);
    }
    const std::string& file = density.program->sources().front()->name;
    options.note(lines.empty() ? fmt::format("note: {}: found no likelihood to switch off", file)
                               : fmt::format("note: {}: the likelihood is switched off, on line{} {}", file,
                                             lines.size() > 1 ? "s" : "", fmt::join(lines, ", ")));
  }
  return priors;
}

}  // namespace jrjc
