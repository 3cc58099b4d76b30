#pragma once

// A product of the library's densities is normalised only if no observation is given itself, directly or
// through others.

#include <span>

#include "compiler/terms/classify.h"

namespace jrjc::audit {

/// Whether it is a mean, a range or the like of a whole variable, row or column of the data. Programs scale
/// their data by those, so they count as given numbers.
bool is_scaling_statistic(const ast::Expression& value, const Dependencies& dependencies);

/// The observed variables that the terms' probabilities may give a distribution that depends on the same
/// variable. Only the data can show whether each element then depends on earlier ones alone.
Names circular_variables(const DensityTerms& density, std::span<const Term* const> terms);

}  // namespace jrjc::audit
