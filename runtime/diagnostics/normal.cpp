#include "runtime/diagnostics/normal.h"

#include <boost/math/special_functions/erf.hpp>
#include <cmath>
#include <numbers>

namespace jrjc {

double normal_cdf(double score) { return std::erfc(-score / std::numbers::sqrt2) / 2; }

double normal_quantile(double probability) {
  namespace policies = boost::math::policies;
  return -std::numbers::sqrt2 *
         boost::math::erfc_inv(2 * probability, policies::policy<policies::promote_double<false>>());
}

}  // namespace jrjc
