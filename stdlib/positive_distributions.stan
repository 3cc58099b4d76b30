// Continuous distributions on a half line.

// The variate of a distribution function. Minus infinity stands for a truncation with no lower bound.
@internal real half_line_variate(real y) {
  require(y >= 0 || y == negative_infinity(), "the variate is ", y, ", but must not be negative");
  return y > 0 ? y : 0.0;
}

@internal void check_shape_scale(real shape, real scale) {
  check_positive_finite("the shape", shape);
  check_positive_finite("the scale", scale);
}

// Lognormal

@support(0, inf) @arguments(real, positive)
real lognormal_lpdf(reals y, reals mu, reals sigma) {
  check_nonnegative("the variate", y);
  real log_y = log(y);
  return log_phi(standardized(log_y, mu, sigma)) - log(sigma) - (y == 0 ? 0.0 : log_y);
}

real lognormal_lcdf(reals y, reals mu, reals sigma) {
  return log_Phi(standardized(log(half_line_variate(y)), mu, sigma));
}

real lognormal_lccdf(reals y, reals mu, reals sigma) {
  return log_Phi(-standardized(log(half_line_variate(y)), mu, sigma));
}

real lognormal_rng(reals mu, reals sigma) { return exp(normal_rng(mu, sigma)); }

// Exponential

@support(0, inf) @arguments(positive)
real exponential_lpdf(reals y, reals beta) {
  check_nonnegative("the variate", y);
  check_positive_finite("the rate", beta);
  return log(beta) - beta * y;
}

real exponential_lcdf(reals y, reals beta) { return log1m_exp(exponential_lccdf(y | beta)); }
real exponential_lccdf(reals y, reals beta) {
  check_positive_finite("the rate", beta);
  return -beta * half_line_variate(y);
}

real exponential_rng(reals beta) {
  check_positive_finite("the rate", beta);
  return unit_exponential_rng() / beta;
}

// Gamma and chi-square

@internal void check_gamma(real alpha, real beta) {
  check_positive_finite("the shape", alpha);
  check_positive_finite("the rate", beta);
}

@internal real log_gamma_constant(real alpha, real beta) { return alpha * log(beta) - positive_lgamma(alpha); }

@support(0, inf) @arguments(positive, positive)
real gamma_lpdf(reals y, reals alpha, reals beta) {
  check_positive_finite("the variate", y);
  check_gamma(alpha, beta);
  return log_gamma_constant(alpha, beta) + (alpha - 1) * log(y) - beta * y;
}

real gamma_lcdf(reals y, reals alpha, reals beta) {
  check_gamma(alpha, beta);
  return log_inc_gamma(alpha, beta * half_line_variate(y), 0);
}

real gamma_lccdf(reals y, reals alpha, reals beta) {
  check_gamma(alpha, beta);
  return log_inc_gamma(alpha, beta * half_line_variate(y), 1);
}

real gamma_rng(reals alpha, reals beta) {
  check_gamma(alpha, beta);
  return unit_gamma_rng(alpha) / beta;
}

@internal real half_degrees(real nu) {
  check_degrees_of_freedom(nu);
  return 0.5 * nu;
}

@support(0, inf) @arguments(positive)
real chi_square_lpdf(reals y, reals nu) {
  check_nonnegative("the variate", y);
  real alpha = half_degrees(nu);
  return is_inf(y) ? negative_infinity() : log_gamma_constant(alpha, 0.5) + weighted_log(alpha - 1, log(y)) - 0.5 * y;
}

real chi_square_lcdf(reals y, reals nu) { return gamma_lcdf(y | half_degrees(nu), 0.5); }
real chi_square_lccdf(reals y, reals nu) { return gamma_lccdf(y | half_degrees(nu), 0.5); }
real chi_square_rng(reals nu) { return 2 * unit_gamma_rng(half_degrees(nu)); }

// Their inverses

@support(0, inf) @arguments(positive, positive)
real inv_gamma_lpdf(reals y, reals alpha, reals beta) {
  check_not_nan("the variate", y);
  check_shape_scale(alpha, beta);
  return y <= 0 ? negative_infinity() : log_gamma_constant(alpha, beta) - (alpha + 1) * log(y) - beta / y;
}

real inv_gamma_lcdf(reals y, reals alpha, reals beta) {
  check_shape_scale(alpha, beta);
  return log_inc_gamma(alpha, beta / half_line_variate(y), 1);
}

real inv_gamma_lccdf(reals y, reals alpha, reals beta) {
  check_shape_scale(alpha, beta);
  return log_inc_gamma(alpha, beta / half_line_variate(y), 0);
}

real inv_gamma_rng(reals alpha, reals beta) {
  check_shape_scale(alpha, beta);
  return beta / unit_gamma_rng(alpha);
}

@support(0, inf) @arguments(positive)
real inv_chi_square_lpdf(reals y, reals nu) { return inv_gamma_lpdf(y | half_degrees(nu), 0.5); }
real inv_chi_square_lcdf(reals y, reals nu) { return inv_gamma_lcdf(y | half_degrees(nu), 0.5); }
real inv_chi_square_lccdf(reals y, reals nu) { return inv_gamma_lccdf(y | half_degrees(nu), 0.5); }
real inv_chi_square_rng(reals nu) { return 1 / chi_square_rng(nu); }

@internal real half_sum_of_squares(real nu, real s) {
  check_positive_finite("the scale", s);
  return 0.5 * nu * s * s;
}

@support(0, inf) @arguments(positive, positive)
real scaled_inv_chi_square_lpdf(reals y, reals nu, reals s) {
  return inv_gamma_lpdf(y | half_degrees(nu), half_sum_of_squares(nu, s));
}

real scaled_inv_chi_square_lcdf(reals y, reals nu, reals s) {
  return inv_gamma_lcdf(y | half_degrees(nu), half_sum_of_squares(nu, s));
}

real scaled_inv_chi_square_lccdf(reals y, reals nu, reals s) {
  return inv_gamma_lccdf(y | half_degrees(nu), half_sum_of_squares(nu, s));
}

real scaled_inv_chi_square_rng(reals nu, reals s) {
  return inv_gamma_rng(half_degrees(nu), half_sum_of_squares(nu, s));
}

// Weibull, Frechet and log-logistic, each a function of log((y / scale)^shape)

@internal real log_scaled_power(real y, real shape, real scale) {
  check_shape_scale(shape, scale);
  return shape * (log(y) - log(scale));
}

@support(0, inf) @arguments(positive, positive)
real weibull_lpdf(reals y, reals alpha, reals sigma) {
  check_finite("the variate", y);
  real hazard = exp(log_scaled_power(y, alpha, sigma));
  return y < 0 ? negative_infinity() : log(alpha) - alpha * log(sigma) + weighted_log(alpha - 1, log(y)) - hazard;
}

real weibull_lcdf(reals y, reals alpha, reals sigma) {
  return log_inv_cloglog(log_scaled_power(half_line_variate(y), alpha, sigma));
}

real weibull_lccdf(reals y, reals alpha, reals sigma) {
  return -exp(log_scaled_power(half_line_variate(y), alpha, sigma));
}

real weibull_rng(reals alpha, reals sigma) {
  check_shape_scale(alpha, sigma);
  return sigma * pow(unit_exponential_rng(), 1 / alpha);
}

@support(0, inf) @arguments(positive, positive)
real frechet_lpdf(reals y, reals alpha, reals sigma) {
  check_positive("the variate", y);
  real u = log_scaled_power(y, alpha, sigma);
  return log(alpha) - log(y) - u - exp(-u);
}

real frechet_lcdf(reals y, reals alpha, reals sigma) {
  return -exp(-log_scaled_power(half_line_variate(y), alpha, sigma));
}

real frechet_lccdf(reals y, reals alpha, reals sigma) {
  return log_inv_cloglog(-log_scaled_power(half_line_variate(y), alpha, sigma));
}

real frechet_rng(reals alpha, reals sigma) {
  check_shape_scale(alpha, sigma);
  return sigma * pow(unit_exponential_rng(), -1 / alpha);
}

@support(0, inf) @arguments(positive, positive)
real loglogistic_lpdf(reals y, reals alpha, reals beta) {
  check_positive_finite("the variate", y);
  return log_odds_kernel(1.0, 1.0, log_scaled_power(y, beta, alpha)) + log(beta) - log(y);
}

real loglogistic_lcdf(reals y, reals alpha, reals beta) {
  return log_inv_logit(log_scaled_power(half_line_variate(y), beta, alpha));
}

real loglogistic_lccdf(reals y, reals alpha, reals beta) {
  return log1m_inv_logit(log_scaled_power(half_line_variate(y), beta, alpha));
}

real loglogistic_rng(reals alpha, reals beta) {
  check_shape_scale(beta, alpha);
  return alpha * exp(logit(unit_uniform_rng()) / beta);
}

// Rayleigh

@support(0, inf) @arguments(positive)
real rayleigh_lpdf(reals y, reals sigma) {
  check_positive_finite("the variate", y);
  return rayleigh_lccdf(y | sigma) + log(y) - 2 * log(sigma);
}

real rayleigh_lcdf(reals y, reals sigma) { return log1m_exp(rayleigh_lccdf(y | sigma)); }
real rayleigh_lccdf(reals y, reals sigma) {
  check_positive("the scale", sigma);
  return -0.5 * square(half_line_variate(y) / sigma);
}

real rayleigh_rng(reals sigma) {
  check_positive_finite("the scale", sigma);
  return sigma * sqrt(2 * unit_exponential_rng());
}

// Pareto

@support(y_min, inf) @arguments(positive, positive) @unchecked_if_empty
real pareto_lpdf(reals y, reals y_min, reals alpha) {
  check_not_nan("the variate", y);
  real u = log_scaled_power(y, alpha, y_min);
  return y < y_min ? negative_infinity() : log(alpha) - log(y) - u;
}

@unchecked_if_empty
real pareto_lcdf(reals y, reals y_min, reals alpha) { return log1m_exp(pareto_lccdf(y | y_min, alpha)); }
@unchecked_if_empty
real pareto_lccdf(reals y, reals y_min, reals alpha) {
  real u = log_scaled_power(half_line_variate(y), alpha, y_min);
  return y < y_min ? 0.0 : -u;
}

real pareto_rng(reals y_min, reals alpha) {
  check_shape_scale(alpha, y_min);
  return y_min * exp(unit_exponential_rng() / alpha);
}

@internal real log_lomax_excess(real y, real mu, real lambda, real alpha) {
  require(y >= mu, "the variate is ", y, ", but must be at least the location, ", mu);
  check_shape_scale(alpha, lambda);
  return log1p((y - mu) / lambda);
}

@support(mu, inf) @arguments(real, positive, positive) @unchecked_if_empty
real pareto_type_2_lpdf(reals y, reals mu, reals lambda, reals alpha) {
  return -(alpha + 1) * log_lomax_excess(y, mu, lambda, alpha) + (log(alpha) - log(lambda));
}

@unchecked_if_empty
real pareto_type_2_lcdf(reals y, reals mu, reals lambda, reals alpha) {
  return log1m_exp(pareto_type_2_lccdf(y | mu, lambda, alpha));
}

@unchecked_if_empty
real pareto_type_2_lccdf(reals y, reals mu, reals lambda, reals alpha) {
  return -alpha * log_lomax_excess(y == negative_infinity() ? mu : y, mu, lambda, alpha);
}

real pareto_type_2_rng(reals mu, reals lambda, reals alpha) {
  check_finite("the location", mu);
  check_shape_scale(alpha, lambda);
  return mu + lambda * expm1(unit_exponential_rng() / alpha);
}
