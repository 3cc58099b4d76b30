// Continuous distributions on an interval or on the circle.

// The variate of a distribution function. An infinity stands for a truncation with no bound on that side.
@internal real interval_variate(real y, real low, real high) {
  require((y >= low && y <= high) || is_inf(y), "the variate is ", y, ", but must be between ", low, " and ", high);
  return y < low ? low : y > high ? high : y;
}

// Uniform

@internal void check_uniform(real alpha, real beta) {
  check_finite("the lower bound", alpha);
  check_finite("the upper bound", beta);
  require(alpha < beta, "the lower bound is ", alpha, ", but must be less than the upper bound, ", beta);
}

@support(alpha, beta) @arguments(real, real)
real uniform_lpdf(reals y, reals alpha, reals beta) {
  check_not_nan("the variate", y);
  check_uniform(alpha, beta);
  return (y < alpha || y > beta ? negative_infinity() : 0.0) - log(beta - alpha);
}

real uniform_lcdf(reals y, reals alpha, reals beta) {
  check_not_nan("the variate", y);
  check_uniform(alpha, beta);
  return y < alpha ? negative_infinity() : y > beta ? 0.0 : log((y - alpha) / (beta - alpha));
}

real uniform_lccdf(reals y, reals alpha, reals beta) {
  check_not_nan("the variate", y);
  check_uniform(alpha, beta);
  return y < alpha ? 0.0 : y > beta ? negative_infinity() : log((beta - y) / (beta - alpha));
}

real uniform_rng(reals alpha, reals beta) {
  check_uniform(alpha, beta);
  return alpha + (beta - alpha) * unit_uniform_rng();
}

// Beta

@internal void check_beta(real alpha, real beta) {
  check_positive_finite("the first shape", alpha);
  check_positive_finite("the second shape", beta);
}

@support(0, 1) @arguments(positive, positive) @unchecked_if_empty
real beta_lpdf(reals y, reals alpha, reals beta) {
  check_probability("the variate", y);
  check_beta(alpha, beta);
  return weighted_log(alpha - 1, log(y)) + weighted_log(beta - 1, log1m(y)) - log_beta_constant(alpha, beta);
}

@unchecked_if_empty
real beta_lcdf(reals y, reals alpha, reals beta) {
  check_beta(alpha, beta);
  real x = interval_variate(y, 0.0, 1.0);
  return log_inc_beta(alpha, beta, x, 1 - x);
}

@unchecked_if_empty
real beta_lccdf(reals y, reals alpha, reals beta) {
  check_beta(alpha, beta);
  real x = interval_variate(y, 0.0, 1.0);
  return log_inc_beta(beta, alpha, 1 - x, x);
}

real beta_rng(reals alpha, reals beta) {
  check_beta(alpha, beta);
  return inv_logit(logit_beta_rng(alpha, beta));
}

@internal void check_proportion(real mu, real kappa) {
  require(mu > 0 && mu < 1, "the mean is ", mu, ", but must be strictly between 0 and 1");
  check_positive_finite("the precision", kappa);
}

@support(0, 1) @arguments(probability, positive) @unchecked_if_empty
real beta_proportion_lpdf(reals y, reals mu, reals kappa) {
  check_proportion(mu, kappa);
  return beta_lpdf(y | mu * kappa, (1 - mu) * kappa);
}

@unchecked_if_empty
real beta_proportion_lcdf(reals y, reals mu, reals kappa) {
  check_proportion(mu, kappa);
  return beta_lcdf(y | mu * kappa, (1 - mu) * kappa);
}

@unchecked_if_empty
real beta_proportion_lccdf(reals y, reals mu, reals kappa) {
  check_proportion(mu, kappa);
  return beta_lccdf(y | mu * kappa, (1 - mu) * kappa);
}

real beta_proportion_rng(reals mu, reals kappa) {
  check_proportion(mu, kappa);
  return beta_rng(mu * kappa, (1 - mu) * kappa);
}

// Von Mises. Its distribution function runs from -pi to pi, whatever the location.

@internal void check_von_mises(real mu, real kappa) {
  check_finite("the location", mu);
  check_nonnegative("the concentration", kappa);
  check_finite("the concentration", kappa);
}

// kappa (cos x - 1)
@internal real von_mises_exponent(real x, real kappa) { return -2 * kappa * square(sin(0.5 * x)); }
@internal real log_von_mises_constant(real kappa) { return -2 * log_root_two_pi() - log_scaled_bessel(0.0, kappa); }

// It repeats over the whole line, and integrates to one over any one period.
@support(-inf, inf) @arguments(real, positive)
real von_mises_lpdf(reals y, reals mu, reals kappa) {
  check_finite("the variate", y);
  check_von_mises(mu, kappa);
  return von_mises_exponent(y - mu, kappa) + log_von_mises_constant(kappa);
}

// The log of the integral of exp(kappa (cos x - 1)) over an arc, or its derivative in kappa.
@internal @native real von_mises_integral(real start, real end, real kappa, int is_slope);

@internal real log_von_mises_mass(real low, real high, real mu, real kappa) {
  check_von_mises(mu, kappa);
  real start = low - mu;
  real end = high - mu;
  real log_integral = von_mises_integral(start, end, kappa, 0);
  return log_von_mises_constant(kappa)
         + with_partials(log_integral, start, -exp(von_mises_exponent(start, kappa) - log_integral),
                         end, exp(von_mises_exponent(end, kappa) - log_integral),
                         kappa, von_mises_integral(start, end, kappa, 1));
}

real von_mises_lcdf(reals y, reals mu, reals kappa) {
  return log_von_mises_mass(-pi(), interval_variate(y, -pi(), pi()), mu, kappa);
}

real von_mises_lccdf(reals y, reals mu, reals kappa) {
  return log_von_mises_mass(interval_variate(y, -pi(), pi()), pi(), mu, kappa);
}

// Best and Fisher (1979): rejection from a wrapped Cauchy, here drawn by the tangent of its half angle, which
// stays accurate at any concentration. Draws lie within pi of the location reduced to [0, 2 pi).
real von_mises_rng(reals mu, reals kappa) {
  check_von_mises(mu, kappa);
  real scale = inv_sqrt(2 * kappa + hypot(1.0, 2 * kappa));
  real half_tangent = 0;
  int is_accepted = 0;
  while (!is_accepted) {
    real t = tan(pi() * (unit_uniform_rng() - 0.5));
    half_tangent = scale * t;
    real c = 0.5 * (1 + square(scale)) * (1 + t * t) / (1 + square(half_tangent));
    is_accepted = c - 1 - log(c) <= unit_exponential_rng();
  }
  return 2 * atan(half_tangent) + mu - 2 * pi() * floor(mu / (2 * pi()));
}
