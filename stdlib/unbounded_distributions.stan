// Continuous distributions on the whole real line.

@internal void check_location_scale(real mu, real sigma) {
  check_finite("the location", mu);
  check_positive_finite("the scale", sigma);
}

@internal real standardized(real y, real mu, real sigma) {
  check_not_nan("the variate", y);
  check_location_scale(mu, sigma);
  return (y - mu) / sigma;
}

// The same for those distributions whose scale Stan allows to be infinite.
@internal real widely_standardized(real y, real mu, real sigma) {
  check_not_nan("the variate", y);
  check_finite("the location", mu);
  check_positive("the scale", sigma);
  return (y - mu) / sigma;
}

// Normal

@internal real log_phi(real z) { return -0.5 * (z * z) - log_root_two_pi(); }

@support(-inf, inf) @centre(mu) @arguments(real, positive)
real normal_lpdf(reals y, reals mu, reals sigma) { return log_phi(widely_standardized(y, mu, sigma)) - log(sigma); }
real normal_lcdf(reals y, reals mu, reals sigma) { return log_Phi(widely_standardized(y, mu, sigma)); }
real normal_lccdf(reals y, reals mu, reals sigma) { return log_Phi(-widely_standardized(y, mu, sigma)); }
real normal_rng(reals mu, reals sigma) {
  check_location_scale(mu, sigma);
  return mu + sigma * std_normal_rng();
}

@support(-inf, inf) @centre(0)
real std_normal_lpdf(reals y) {
  check_not_nan("the variate", y);
  return log_phi(y);
}

real std_normal_lcdf(reals y) { return normal_lcdf(y | 0.0, 1.0); }
real std_normal_lccdf(reals y) { return normal_lccdf(y | 0.0, 1.0); }

// Student's t

@internal void check_degrees_of_freedom(real nu) { check_positive_finite("the degrees of freedom", nu); }

// The density in n dimensions with unit scale, at a point of squared length `squares`.
@internal real log_student_density(real squares, real nu, int n) {
  return lgamma_increase(0.5 * nu, 0.5 * n) - 0.5 * n * (log(nu) + log_pi()) - 0.5 * (nu + n) * log1p(squares / nu);
}

// The derivatives are stated, since those of the incomplete beta function are infinite at z = 0.
@internal real log_student_cdf(real z, real nu) {
  check_degrees_of_freedom(nu);
  real x = 1 / (1 + z * z / nu);
  real y = 1 / (1 + nu / (z * z));
  real small_side = beta_tail(0.5 * nu, 0.5, x, y) - log2();
  real log_cdf = z < 0 ? small_side : log1m_exp(small_side);
  real slope = x == 0 ? 0.0 : exp(log_student_density(z * z, nu, 1) - log_cdf);
  real through_shape = 0.5 * beta_tail_shape_slope(0.5 * nu, 0.5, x, y, 0) * exp(small_side - log_cdf);
  return with_partials(log_cdf, z, slope,
                       nu, x == 0 ? 0.0 : (z < 0 ? through_shape : -through_shape) - 0.5 * z * slope / nu);
}

@support(-inf, inf) @centre(mu) @arguments(positive, real, positive)
real student_t_lpdf(reals y, reals nu, reals mu, reals sigma) {
  check_degrees_of_freedom(nu);
  return log_student_density(square(standardized(y, mu, sigma)), nu, 1) - log(sigma);
}

real student_t_lcdf(reals y, reals nu, reals mu, reals sigma) {
  return log_student_cdf(standardized(y, mu, sigma), nu);
}

real student_t_lccdf(reals y, reals nu, reals mu, reals sigma) {
  return log_student_cdf(-standardized(y, mu, sigma), nu);
}

real student_t_rng(reals nu, reals mu, reals sigma) {
  check_location_scale(mu, sigma);
  real spread = sqrt(nu / chi_square_rng(nu));
  return mu + sigma * spread * std_normal_rng();
}

// Cauchy

@internal real log_cauchy_cdf(real z) {
  real small_side = atan2(1.0, z < 0 ? -z : z) / pi();
  return z < 0 ? log(small_side) : log1m(small_side);
}

@support(-inf, inf) @centre(mu) @arguments(real, positive) @unchecked_if_empty
real cauchy_lpdf(reals y, reals mu, reals sigma) {
  return -log1p(square(standardized(y, mu, sigma))) - (log(sigma) + log_pi());
}

real cauchy_lcdf(reals y, reals mu, reals sigma) { return log_cauchy_cdf(standardized(y, mu, sigma)); }
real cauchy_lccdf(reals y, reals mu, reals sigma) { return log_cauchy_cdf(-standardized(y, mu, sigma)); }
real cauchy_rng(reals mu, reals sigma) {
  check_location_scale(mu, sigma);
  return mu + sigma * tan(pi() * (unit_uniform_rng() - 0.5));
}

// Logistic

@support(-inf, inf) @centre(mu) @arguments(real, positive)
real logistic_lpdf(reals y, reals mu, reals sigma) {
  check_finite("the variate", y);
  return log_odds_kernel(1.0, 1.0, standardized(y, mu, sigma)) - log(sigma);
}

real logistic_lcdf(reals y, reals mu, reals sigma) { return log_inv_logit(standardized(y, mu, sigma)); }
real logistic_lccdf(reals y, reals mu, reals sigma) { return log1m_inv_logit(standardized(y, mu, sigma)); }
real logistic_rng(reals mu, reals sigma) {
  check_location_scale(mu, sigma);
  return mu + sigma * logit(unit_uniform_rng());
}

// Gumbel

@support(-inf, inf) @arguments(real, positive)
real gumbel_lpdf(reals y, reals mu, reals beta) {
  real z = widely_standardized(y, mu, beta);
  return is_inf(z) ? negative_infinity() : -z - exp(-z) - log(beta);
}

real gumbel_lcdf(reals y, reals mu, reals beta) { return -exp(-widely_standardized(y, mu, beta)); }
real gumbel_lccdf(reals y, reals mu, reals beta) { return log_inv_cloglog(-widely_standardized(y, mu, beta)); }
real gumbel_rng(reals mu, reals beta) {
  check_location_scale(mu, beta);
  return mu - beta * log(unit_exponential_rng());
}

// Double exponential, and its skew form with probability `tau` to the left of `mu`

@internal real log_laplace_cdf(real z, real left, real right) {
  return z <= 0 ? log(left) + 2 * right * z : log1m(right * exp(-2 * left * z));
}

@support(-inf, inf) @centre(mu) @arguments(real, positive) @unchecked_if_empty
real double_exponential_lpdf(reals y, reals mu, reals sigma) {
  check_finite("the variate", y);
  return -abs(standardized(y, mu, sigma)) - (log(sigma) + log2());
}

real double_exponential_lcdf(reals y, reals mu, reals sigma) {
  return log_laplace_cdf(standardized(y, mu, sigma), 0.5, 0.5);
}

real double_exponential_lccdf(reals y, reals mu, reals sigma) {
  return log_laplace_cdf(-standardized(y, mu, sigma), 0.5, 0.5);
}

real double_exponential_rng(reals mu, reals sigma) { return skew_double_exponential_rng(mu, sigma, 0.5); }

@support(-inf, inf) @arguments(real, positive, probability) @unchecked_if_empty
real skew_double_exponential_lpdf(reals y, reals mu, reals sigma, reals tau) {
  check_probability("the skewness", tau);
  real z = standardized(y, mu, sigma);
  return log2() + log(tau) + log1m(tau) - log(sigma) - 2 * (z < 0 ? tau - 1 : tau) * z;
}

real skew_double_exponential_lcdf(reals y, reals mu, reals sigma, reals tau) {
  check_probability("the skewness", tau);
  return log_laplace_cdf(standardized(y, mu, sigma), tau, 1 - tau);
}

real skew_double_exponential_lccdf(reals y, reals mu, reals sigma, reals tau) {
  check_probability("the skewness", tau);
  return log_laplace_cdf(-standardized(y, mu, sigma), 1 - tau, tau);
}

real skew_double_exponential_rng(reals mu, reals sigma, reals tau) {
  check_location_scale(mu, sigma);
  check_probability("the skewness", tau);
  real rate = 2 * (unit_uniform_rng() < tau ? tau - 1 : tau);
  return mu + sigma * unit_exponential_rng() / rate;
}

// Skew normal

@internal real log_skew_density(real z, real alpha) {
  check_finite("the shape", alpha);
  return is_inf(z) ? negative_infinity() : log2() + log_phi(z) + log_Phi(alpha * z);
}

@internal @native real skew_normal_tail(real z, real alpha);
@internal real log_skew_cdf(real z, real alpha) {
  check_finite("the shape", alpha);
  real log_cdf = skew_normal_tail(z, alpha);
  real spread = 1 + alpha * alpha;
  return with_partials(log_cdf, z, is_inf(z) ? 0.0 : exp(log_skew_density(z, alpha) - log_cdf),
                       alpha, is_inf(z) ? 0.0 : -exp(-0.5 * z * z * spread - log_cdf) / (pi() * spread));
}

@support(-inf, inf) @arguments(real, positive, real)
real skew_normal_lpdf(reals y, reals xi, reals omega, reals alpha) {
  return log_skew_density(widely_standardized(y, xi, omega), alpha) - log(omega);
}

real skew_normal_lcdf(reals y, reals xi, reals omega, reals alpha) {
  return log_skew_cdf(widely_standardized(y, xi, omega), alpha);
}

real skew_normal_lccdf(reals y, reals xi, reals omega, reals alpha) {
  return log_skew_cdf(-widely_standardized(y, xi, omega), -alpha);
}

real skew_normal_rng(reals xi, reals omega, reals alpha) {
  check_location_scale(xi, omega);
  check_finite("the shape", alpha);
  real folded = abs(std_normal_rng());
  return xi + omega * (alpha * folded + std_normal_rng()) / hypot(1.0, alpha);
}

// Exponentially modified normal

// log(exp(s^2 / 2 - s z) Phi(z - s)) at s = lambda sigma. Left of s, the two large exponents cancel exactly.
@internal real log_delayed_mass(real z, real sigma, real lambda) {
  check_positive_finite("the rate", lambda);
  real s = lambda * sigma;
  return z < s ? log(scaled_normal_tail(s - z)) - 0.5 * z * z : s * (0.5 * s - z) + log_Phi(z - s);
}

@support(-inf, inf) @arguments(real, positive, positive)
real exp_mod_normal_lpdf(reals y, reals mu, reals sigma, reals lambda) {
  return log_delayed_mass(standardized(y, mu, sigma), sigma, lambda) + log(lambda);
}

real exp_mod_normal_lcdf(reals y, reals mu, reals sigma, reals lambda) {
  real z = standardized(y, mu, sigma);
  return log_diff_exp(log_Phi(z), log_delayed_mass(z, sigma, lambda));
}

real exp_mod_normal_lccdf(reals y, reals mu, reals sigma, reals lambda) {
  real z = standardized(y, mu, sigma);
  return log_sum_exp(log_Phi(-z), log_delayed_mass(z, sigma, lambda));
}

real exp_mod_normal_rng(reals mu, reals sigma, reals lambda) {
  real start = normal_rng(mu, sigma);
  return start + exponential_rng(lambda);
}
