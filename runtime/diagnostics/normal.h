#pragma once

namespace jrjc {

// Of the standard normal distribution.

double normal_cdf(double score);
/// `probability` is between 0 and 1.
double normal_quantile(double probability);

}  // namespace jrjc
