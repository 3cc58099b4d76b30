#pragma once

// Where a log density is quadratic, its integral has a formula however its coordinates are coupled. Each
// function gives the logarithm, or NaN unless the density is found to be a proper Gaussian.

#include "runtime/priors/varied_likelihood.h"

namespace jrjc::priors {

/// Of a density with a gradient, such as a conditional autoregression.
double log_gaussian_mass(Density& density);

/// Of the pointwise terms over the observations, as for a multivariate normal that is written out.
double log_gaussian_mass(VariedLikelihood& likelihood);

}  // namespace jrjc::priors
