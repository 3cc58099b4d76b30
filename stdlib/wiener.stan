// The time at which a Wiener process first reaches its upper boundary. `alpha` separates the boundaries, `tau`
// is the non-decision time, `beta` the start as a share of `alpha`, and `delta` the drift. From trial to trial
// the drift is normal with scale `sd_delta`, the start is uniform over a width of `range_beta` about `beta`,
// and the non-decision time is uniform over `range_tau` from `tau` on.

// sin(pi x) for |x| <= 1/2, by its Taylor series, which has vector code.
@internal real half_turn_sine(real x) {
  real z = pi() * x;
  real s = z * z;
  return z * (1 - s * (1.0 / 6) * (1 - s * (1.0 / 20) * (1 - s * (1.0 / 42) * (1 - s * (1.0 / 72)
         * (1 - s * (1.0 / 110) * (1 - s * (1.0 / 156) * (1 - s * (1.0 / 210) * (1 - s * (1.0 / 272)
         * (1 - s * (1.0 / 342) * (1 - s * (1.0 / 420)))))))))));
}

// The log density of leaving the unit interval at its top at time u, with no drift. Of the two series of Navarro
// and Fuss (2009), each is exact to rounding on its side of 0.35 with the terms written here.
@internal real standard_passage(real u, real beta) {
  int is_early = u < 0.35;
  real w = 1 - beta;
  real rate = 1 / u;
  real near_exponent = -2 * beta * rate;
  real decay = -0.5 * square(pi()) * u;
  real p = exp(is_early ? near_exponent : decay);
  real p3 = p * p * p;

  real q = exp(-2 * (1 + w) * rate);
  real q3 = q * q * q;
  real images = w + (w - 2) * p + (w + 2) * q + (w - 4) * p3 * q + (w + 4) * p * q3 + (w - 6) * p3 * p3 * q3;
  real early = images * rate * sqrt(rate * (0.5 / pi()));

  real c = 2 * half_turn_sine(beta - 0.5);
  real p8 = p3 * p3 * p * p;
  real modes = 1 + 2 * p3 * c + 3 * p8 * (c * c - 1) + 4 * p8 * p3 * p3 * p * c * (c * c - 2);
  real late = pi() * half_turn_sine(beta < 0.5 ? beta : w) * modes;

  real leading = -0.5 * w * w * rate;
  return log(is_early ? early : late) + (is_early ? leading : decay);
}

@internal void check_wiener(real y, real alpha, real tau, real beta, real delta) {
  check_positive_finite("the boundary separation", alpha);
  require(tau >= 0 && tau < positive_infinity(),
          "the non-decision time is ", tau, ", but must be finite and not negative");
  require(beta > 0 && beta < 1, "the starting point is ", beta, ", but must be strictly between 0 and 1");
  check_finite("the drift", delta);
  check_finite("the variate", y);
  require(y > tau, "the variate is ", y, ", but must be greater than the non-decision time, ", tau);
}

@internal void check_variability(string name, real x) {
  require(x >= 0 && x < positive_infinity(), name, " is ", x, ", but must be finite and not negative");
}

@support(none)
real wiener_lpdf(reals y, reals alpha, reals tau, reals beta, reals delta) {
  check_wiener(y, alpha, tau, beta, delta);
  real t = y - tau;
  return standard_passage(t * inv_square(alpha), beta) + delta * (alpha * (1 - beta) - 0.5 * delta * t)
         - 2 * log(alpha);
}

@internal real varying_drift_passage(real t, real alpha, real beta, real delta, real sd_delta) {
  real distance = alpha * (1 - beta);
  real widening = square(sd_delta) * t;
  return standard_passage(t * inv_square(alpha), beta) - 2 * log(alpha) - 0.5 * log1p(widening)
         + (0.5 * square(sd_delta * distance) + delta * (distance - 0.5 * delta * t)) / (1 + widening);
}

@support(none)
real wiener_lpdf(reals y, reals alpha, reals tau, reals beta, reals delta, reals sd_delta) {
  check_wiener(y, alpha, tau, beta, delta);
  check_variability("the variability of the drift", sd_delta);
  return varying_drift_passage(y - tau, alpha, beta, delta, sd_delta);
}

// `inputs` holds the decision time, then `alpha`, `beta`, `delta`, `sd_delta`, `range_beta` and `range_tau`.
// `results` holds the logarithm, then its slope in each of those. `side` is 0 for the density, -1 for the mass
// before the time, and 1 for the mass after it.
@internal @native void wiener_integral(vector results, vector inputs, int side);

@internal real integrated_passage(int side, real y, real alpha, real tau, real beta, real delta, real sd_delta,
                                  real range_beta, real range_tau) {
  check_wiener(y, alpha, tau, beta, delta);
  check_variability("the variability of the drift", sd_delta);
  check_variability("the variability of the starting point", range_beta);
  check_variability("the variability of the non-decision time", range_tau);
  require(beta - 0.5 * range_beta > 0 && beta + 0.5 * range_beta < 1, "the starting point, ", beta,
          ", varies over a width of ", range_beta, ", but must stay strictly between 0 and 1");
  vector[8] results;
  wiener_integral(results, [y - tau, alpha, beta, delta, sd_delta, range_beta, range_tau]', side);
  return results[1];
}

@support(none)
real wiener_lpdf(reals y, reals alpha, reals tau, reals beta, reals delta, reals sd_delta, reals range_beta,
                 reals range_tau) {
  return integrated_passage(0, y, alpha, tau, beta, delta, sd_delta, range_beta, range_tau);
}

// These two add up to the probability of the upper boundary.

real wiener_lcdf_unnorm(reals y, reals alpha, reals tau, reals beta, reals delta) {
  return integrated_passage(-1, y, alpha, tau, beta, delta, 0.0, 0.0, 0.0);
}

real wiener_lccdf_unnorm(reals y, reals alpha, reals tau, reals beta, reals delta) {
  return integrated_passage(1, y, alpha, tau, beta, delta, 0.0, 0.0, 0.0);
}

real wiener_lcdf_unnorm(reals y, reals alpha, reals tau, reals beta, reals delta, reals sd_delta,
                        reals range_beta, reals range_tau) {
  return integrated_passage(-1, y, alpha, tau, beta, delta, sd_delta, range_beta, range_tau);
}

real wiener_lccdf_unnorm(reals y, reals alpha, reals tau, reals beta, reals delta, reals sd_delta,
                         reals range_beta, reals range_tau) {
  return integrated_passage(1, y, alpha, tau, beta, delta, sd_delta, range_beta, range_tau);
}

// Stan takes the precision of the derivatives last. They are always as precise as the value here.

@support(none)
real wiener_lpdf(reals y, reals alpha, reals tau, reals beta, reals delta, reals sd_delta, data real precision) {
  return wiener_lpdf(y | alpha, tau, beta, delta, sd_delta);
}

@support(none)
real wiener_lpdf(reals y, reals alpha, reals tau, reals beta, reals delta, reals sd_delta, reals range_beta,
                 reals range_tau, data real precision) {
  return wiener_lpdf(y | alpha, tau, beta, delta, sd_delta, range_beta, range_tau);
}

real wiener_lcdf_unnorm(reals y, reals alpha, reals tau, reals beta, reals delta, data real precision) {
  return wiener_lcdf_unnorm(y, alpha, tau, beta, delta);
}

real wiener_lccdf_unnorm(reals y, reals alpha, reals tau, reals beta, reals delta, data real precision) {
  return wiener_lccdf_unnorm(y, alpha, tau, beta, delta);
}

real wiener_lcdf_unnorm(reals y, reals alpha, reals tau, reals beta, reals delta, reals sd_delta,
                        reals range_beta, reals range_tau, data real precision) {
  return wiener_lcdf_unnorm(y, alpha, tau, beta, delta, sd_delta, range_beta, range_tau);
}

real wiener_lccdf_unnorm(reals y, reals alpha, reals tau, reals beta, reals delta, reals sd_delta,
                         reals range_beta, reals range_tau, data real precision) {
  return wiener_lccdf_unnorm(y, alpha, tau, beta, delta, sd_delta, range_beta, range_tau);
}
