#include "stdlib/native/special.h"

#include <boost/math/special_functions/bessel.hpp>
#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/binomial.hpp>
#include <boost/math/special_functions/erf.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <boost/math/special_functions/lambert_w.hpp>
#include <boost/math/special_functions/owens_t.hpp>
#include <boost/math/special_functions/polygamma.hpp>
#include <cmath>
#include <exception>
#include <limits>

namespace jrjc::native {
namespace {

namespace math = boost::math;
namespace policies = boost::math::policies;

// A series that fails to converge still throws, since its partial sum must not pass for the value.
using Policy =
    policies::policy<policies::domain_error<policies::ignore_error>,
                     policies::pole_error<policies::ignore_error>,
                     policies::overflow_error<policies::ignore_error>, policies::promote_double<false>>;

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// Calls `function` unless an argument is NaN, which some of Boost's loops never leave.
template <class Function, class... Arguments>
double guarded(Function function, Arguments... arguments) noexcept {
  if ((std::isnan(arguments) || ...)) return not_a_number;
  try {
    return function();
  } catch (const std::exception&) {
    return not_a_number;
  }
}

}  // namespace

double log_gamma(double x) {
  int sign = 0;
  return lgamma_r(x, &sign);
}

double polygamma(int order, double x) {
  return guarded([=] { return math::polygamma(order, x, Policy()); }, x);
}

double binomial_coefficient(double n, double k) {
  return guarded(
      [=] {
        return math::binomial_coefficient<double>(static_cast<unsigned>(n), static_cast<unsigned>(k),
                                                  Policy());
      },
      n, k);
}

double incomplete_gamma(double a, double x, bool is_upper) {
  return guarded([=] { return is_upper ? math::gamma_q(a, x, Policy()) : math::gamma_p(a, x, Policy()); }, a,
                 x);
}

double incomplete_beta(double a, double b, double x, bool is_upper) {
  return guarded([=] { return is_upper ? math::ibetac(a, b, x, Policy()) : math::ibeta(a, b, x, Policy()); },
                 a, b, x);
}

double beta_quantile(double a, double b, double p) {
  return guarded([=] { return math::ibeta_inv(a, b, p, Policy()); }, a, b, p);
}

double erfc_inverse(double p) {
  return guarded([=] { return math::erfc_inv(p, Policy()); }, p);
}

double owens_t(double h, double a) {
  return guarded([=] { return math::owens_t(h, a, Policy()); }, h, a);
}

double lambert_w(double x, bool is_lower_branch) {
  return guarded(
      [=] { return is_lower_branch ? math::lambert_wm1(x, Policy()) : math::lambert_w0(x, Policy()); }, x);
}

double bessel_j(int order, double x) {
  return guarded([=] { return math::cyl_bessel_j(order, x, Policy()); }, x);
}

double bessel_y(int order, double x) {
  return guarded([=] { return math::cyl_neumann(order, x, Policy()); }, x);
}

double bessel_i(int order, double x) {
  return guarded([=] { return math::cyl_bessel_i(order, x, Policy()); }, x);
}

double bessel_k(int order, double x) {
  return guarded([=] { return math::cyl_bessel_k(order, x, Policy()); }, x);
}

}  // namespace jrjc::native
