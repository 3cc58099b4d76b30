#pragma once

// The one classifier of a density's terms. The audit, and every program that has only some of the terms, take
// their roles from here.

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "compiler/check/check.h"
#include "compiler/terms/terms.h"

namespace jrjc {

/// What is known beyond the program.
struct TermHints {
  /// Variables that are observations, if the program has them.
  std::set<std::string, std::less<>> observed;
  /// Whether the user has named them, so that other data are none unless the program shows it.
  bool are_complete = false;
  /// The data that pick a family's member.
  std::vector<std::string> member_variables;
};

class DensityTerms {
 public:
  explicit DensityTerms(const std::shared_ptr<const CheckedProgram>& program, const TermHints& hints = {});
  DensityTerms(const DensityTerms&) = delete;

  /// Gives the terms their roles anew.
  void classify(const TermHints& hints);

  /// In normal form.
  const std::shared_ptr<const CheckedProgram> program;
  const Dependencies dependencies;
  std::vector<Term> terms;
  /// The variables of the `data` block that the likelihood describes.
  Names observed;
  /// If none is known: those that it may describe.
  Names candidates;
  /// The data that give the sizes of other data.
  Names sizes;

  /// Throws a located InputError if the terms cannot be evaluated apart.
  void require_separable() const;
};

/// A program that does not show its observations takes those of the others, where it has data of their names.
void share_observed(std::span<DensityTerms* const> densities);

}  // namespace jrjc
