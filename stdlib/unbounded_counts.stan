// Discrete distributions with no upper bound. Distribution functions take any integer.

// Poisson

@arguments(positive)
real poisson_lpmf(ints n, reals lambda) {
  check_nonnegative("the variate", n);
  check_nonnegative("the rate", lambda);
  return lambda == positive_infinity() ? negative_infinity() : weighted_log(n, log(lambda)) - lambda - log_factorial(n);
}

real poisson_lcdf(ints n, reals lambda) {
  check_nonnegative("the rate", lambda);
  return n < 0 ? negative_infinity() : log_inc_gamma(n + 1.0, lambda, 1);
}

real poisson_lccdf(ints n, reals lambda) {
  check_nonnegative("the rate", lambda);
  return n < 0 ? 0.0 : log_inc_gamma(n + 1.0, lambda, 0);
}

int poisson_rng(reals lambda) {
  require(lambda >= 0 && lambda < 1073741824, "the rate is ", lambda, ", but must be from 0 to less than 2^30");
  return poisson_count_rng(lambda);
}

real poisson_log_lpmf(ints n, reals alpha) {
  check_nonnegative("the variate", n);
  check_not_nan("the log rate", alpha);
  return alpha == positive_infinity() ? negative_infinity() : weighted_log(n, alpha) - exp(alpha) - log_factorial(n);
}

int poisson_log_rng(reals alpha) { return poisson_rng(exp(alpha)); }

// Negative binomial, in terms of the shape and of the log of the mean over the shape

@internal real log_negative_binomial(int n, real shape, real log_odds) {
  check_nonnegative("the variate", n);
  return lgamma_increase(shape, n) - log_factorial(n) + log_odds_kernel(n, shape, log_odds);
}

// The probability of a failure is `mean_part / (mean_part + shape_part)`.
@internal real log_negative_binomial_tail(int n, real shape, real mean_part, real shape_part, int is_upper) {
  real p = shape_part / (mean_part + shape_part);
  real q = mean_part / (mean_part + shape_part);
  return is_upper ? (n < 0 ? 0.0 : log_inc_beta(n + 1.0, shape, q, p))
         : (n < 0 ? negative_infinity() : log_inc_beta(shape, n + 1.0, p, q));
}

// An infinite rate is a mean of zero.
@internal void check_shape_rate(real alpha, real beta) {
  check_positive_finite("the shape", alpha);
  check_positive("the rate", beta);
}

@arguments(positive, positive)
real neg_binomial_lpmf(ints n, reals alpha, reals beta) {
  check_shape_rate(alpha, beta);
  return log_negative_binomial(n, alpha, -log(beta));
}

real neg_binomial_lcdf(ints n, reals alpha, reals beta) {
  check_shape_rate(alpha, beta);
  return log_negative_binomial_tail(n, alpha, 1 / beta, 1.0, 0);
}

real neg_binomial_lccdf(ints n, reals alpha, reals beta) {
  check_shape_rate(alpha, beta);
  return log_negative_binomial_tail(n, alpha, 1 / beta, 1.0, 1);
}

int neg_binomial_rng(reals alpha, reals beta) {
  check_shape_rate(alpha, beta);
  return poisson_rng(unit_gamma_rng(alpha) / beta);
}

@internal void check_mean_precision(real mu, real phi) {
  require(mu >= 0 && mu < positive_infinity(), "the mean is ", mu, ", but must be finite and not negative");
  check_positive_finite("the precision", phi);
}

@arguments(positive, positive)
real neg_binomial_2_lpmf(ints n, reals mu, reals phi) {
  check_nonnegative("the variate", n);
  check_mean_precision(mu, phi);
  real r = 1 / (mu + phi);
  real excess = log1p(mu / phi);
  return lgamma_increase(phi, n) - log_factorial(n)
         + with_partials(weighted_log(n, log(mu * r)) - phi * excess,
                         mu, ((n == 0 ? 0.0 : n / mu) - 1) * (phi * r), phi, (mu - n) * r - excess);
}

real neg_binomial_2_lcdf(ints n, reals mu, reals phi) {
  check_mean_precision(mu, phi);
  return log_negative_binomial_tail(n, phi, mu, phi, 0);
}

real neg_binomial_2_lccdf(ints n, reals mu, reals phi) {
  check_mean_precision(mu, phi);
  return log_negative_binomial_tail(n, phi, mu, phi, 1);
}

int neg_binomial_2_rng(reals mu, reals phi) {
  check_mean_precision(mu, phi);
  return poisson_rng(mu * (unit_gamma_rng(phi) / phi));
}

@arguments(real, positive)
real neg_binomial_2_log_lpmf(ints n, reals eta, reals phi) {
  check_not_nan("the log mean", eta);
  check_positive_finite("the precision", phi);
  return log_negative_binomial(n, phi, eta - log(phi));
}

int neg_binomial_2_log_rng(reals eta, reals phi) { return neg_binomial_2_rng(exp(eta), phi); }

// Beta negative binomial

@internal void check_beta_neg_binomial(real r, real alpha, real beta) {
  check_positive_finite("the number of successes", r);
  check_beta(alpha, beta);
}

@unchecked_if_empty
@arguments(positive, positive, positive)
real beta_neg_binomial_lpmf(ints n, reals r, reals alpha, reals beta) {
  check_nonnegative("the variate", n);
  check_beta_neg_binomial(r, alpha, beta);
  return lgamma_increase(r, n) - log_factorial(n) + lgamma_increase(alpha, r) + lgamma_increase(beta, n)
         - lgamma_increase(alpha + beta, n + r);
}

// The probability of k + 1 over that of k.
@internal real beta_neg_binomial_ratio(real k, real r, real alpha, real beta) {
  return (k + r) * (k + beta) / ((k + 1) * (k + r + alpha + beta));
}

@unchecked_if_empty
real beta_neg_binomial_lcdf(ints n, reals r, reals alpha, reals beta) {
  real log_mass = beta_neg_binomial_lpmf(0 | r, alpha, beta);
  real total = negative_infinity();
  for (k in 0:n) {
    total = log_sum_exp(total, log_mass);
    log_mass += log(beta_neg_binomial_ratio(k, r, alpha, beta));
  }
  return fmin(total, 0.0);
}

// Where the complement would cancel, the tail is summed. Its terms fall only as a power of k, so what is left
// after many of them comes from the expansion of their ratio in 1 / k.
@unchecked_if_empty
real beta_neg_binomial_lccdf(ints n, reals r, reals alpha, reals beta) {
  real log_cdf = beta_neg_binomial_lcdf(n | r, alpha, beta);
  if (log_cdf < -1e-5) return log1m_exp(log_cdf);
  real k = n + 1.0;
  real term = 1;
  real total = 0;
  while (k < n + 1e5 && term * k > 1e-16 * alpha * total) {
    total += term;
    term *= beta_neg_binomial_ratio(k, r, alpha, beta);
    k += 1;
  }
  real rest = term * (k + (r * beta + alpha * (r + alpha + beta)) / (alpha + 1)) / alpha;
  return beta_neg_binomial_lpmf(n + 1 | r, alpha, beta) + log(total + rest);
}

int beta_neg_binomial_rng(reals r, reals alpha, reals beta) {
  check_beta_neg_binomial(r, alpha, beta);
  real log_odds = logit_beta_rng(beta, alpha);
  return poisson_rng(exp(log_odds + log_gamma_rng(r)));
}

// Yule-Simon

@unchecked_if_empty
@arguments(positive)
real yule_simon_lpmf(ints n, reals alpha) {
  require(n >= 1, "the variate is ", n, ", but must be at least 1");
  check_positive_finite("the shape", alpha);
  return log(alpha) + positive_lbeta(n, alpha + 1);
}

@unchecked_if_empty
real yule_simon_lcdf(ints n, reals alpha) { return log1m_exp(yule_simon_lccdf(n | alpha)); }
@unchecked_if_empty
real yule_simon_lccdf(ints n, reals alpha) {
  check_positive_finite("the shape", alpha);
  return n < 1 ? 0.0 : log(n) + positive_lbeta(n, alpha + 1);
}

// A geometric count whose probability of success is exp(-exponential(alpha)).
int yule_simon_rng(reals alpha) {
  check_positive_finite("the shape", alpha);
  real rate = -log1m_exp(-unit_exponential_rng() / alpha);
  return checked_int(1 + floor(unit_exponential_rng() / rate));
}
