#pragma once

// What Boost.Math lacks: logarithms of distribution functions that do not underflow, and their derivatives in
// the shape parameters. Each returns NaN outside its domain.

namespace jrjc::native {

double log_factorial(double n);
double log_binomial_coefficient(double n, double k);

/// The log of the regularised incomplete gamma function or of its complement, and its derivative in `a`.
double gamma_tail(double a, double x, bool is_upper);
double gamma_tail_shape_slope(double a, double x, bool is_upper);

/// The log of the regularised incomplete beta function, its derivative in `a` or `b`, and the log of the beta
/// density. `y` is 1 - x, and the smaller of the two is taken as exact.
double beta_tail(double a, double b, double x, double y);
double beta_tail_shape_slope(double a, double b, double x, double y, bool is_second);
double beta_log_density(double a, double b, double x, double y);

/// log I_v(x) - x for v > -1 and x >= 0, and its derivative in `v` or `x`.
double scaled_bessel(double v, double x);
double scaled_bessel_slope(double v, double x, bool is_second);

/// The log of the standard skew normal distribution function.
double skew_normal_tail(double z, double alpha);

/// The log of the integral of exp(kappa (cos x - 1)) over an arc, or the derivative of that in `kappa`.
double von_mises_integral(double start, double end, double kappa, bool is_slope);

}  // namespace jrjc::native
