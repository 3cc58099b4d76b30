#pragma once

// A product of the library's densities is normalised only if no observation is given itself, directly or
// through others.

#include <span>

#include "compiler/terms/classify.h"

namespace jrjc::audit {

/// Whether it is a mean, a range or the like of a whole variable, row or column of the data. Programs scale
/// their data by those, so they count as given numbers.
bool is_scaling_statistic(const ast::Expression& value, const Dependencies& dependencies);

/// Whether the argument of a density is a number of trials. That is given, even where the program adds it up
/// from successes and failures.
bool is_trials(const ast::Call& density, std::size_t position);

/// The observed variables that the terms' probabilities may give a distribution that depends on the same
/// variable. Only the data can show whether each element then depends on earlier ones alone.
Names circular_variables(const DensityTerms& density, std::span<const Term* const> terms);

/// A prior that reads observations, other than through their mean or the like.
struct Reuse {
  const Term* term = nullptr;
  std::string_view variable;
  /// Whether it reads them all, and not just the start of a series, say.
  bool is_whole = false;
};
std::vector<Reuse> find_reuses(const DensityTerms& density);

}  // namespace jrjc::audit
