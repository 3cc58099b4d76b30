#pragma once

// Special functions from Boost.Math. Each returns NaN outside its domain and an infinity on overflow.

namespace jrjc::native {

/// log |gamma(x)|. Unlike std::lgamma, it writes no global sign.
double log_gamma(double x);
/// The derivative of digamma of that order; digamma itself for 0.
double polygamma(int order, double x);
double binomial_coefficient(double n, double k);

/// The regularised incomplete gamma function, or its complement.
double incomplete_gamma(double a, double x, bool is_upper);
/// The regularised incomplete beta function, or its complement.
double incomplete_beta(double a, double b, double x, bool is_upper);
double beta_quantile(double a, double b, double p);

double erfc_inverse(double p);
double owens_t(double h, double a);
double lambert_w(double x, bool is_lower_branch);

double bessel_j(int order, double x);
double bessel_y(int order, double x);
double bessel_i(int order, double x);
double bessel_k(int order, double x);

}  // namespace jrjc::native
