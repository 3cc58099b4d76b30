#pragma once

#include "runtime/priors/varied_likelihood.h"

namespace jrjc::priors {

/// The log sum of the pointwise terms over a table of small integers whose rows are independent, as capture
/// histories are, by listing every row. NaN if the observations are no such table, or that would evaluate
/// more than `budget` terms.
double log_sum_by_rows(VariedLikelihood& likelihood, double budget);

}  // namespace jrjc::priors
