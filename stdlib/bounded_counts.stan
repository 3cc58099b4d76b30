// Discrete distributions on a finite range. Distribution functions take any integer.

// Bernoulli

@arguments(probability)
real bernoulli_lpmf(ints n, reals theta) {
  check_between("the variate", n, 0, 1);
  check_probability("the probability", theta);
  return n == 1 ? log(theta) : log1m(theta);
}

real bernoulli_lcdf(ints n, reals theta) {
  check_probability("the probability", theta);
  return n < 0 ? negative_infinity() : n == 0 ? log1m(theta) : 0.0;
}

real bernoulli_lccdf(ints n, reals theta) {
  check_probability("the probability", theta);
  return n < 0 ? 0.0 : n == 0 ? log(theta) : negative_infinity();
}

int bernoulli_rng(reals theta) {
  check_probability("the probability", theta);
  return unit_uniform_rng() < theta;
}

@unchecked_if_empty
real bernoulli_logit_lpmf(ints n, reals alpha) {
  check_between("the variate", n, 0, 1);
  check_not_nan("the log odds", alpha);
  return log_inv_logit((2.0 * n - 1) * alpha);
}

int bernoulli_logit_rng(reals alpha) {
  check_not_nan("the log odds", alpha);
  return unit_uniform_rng() < inv_logit(alpha);
}

// Binomial

@internal void check_binomial(int trials, real theta) {
  check_nonnegative("the number of trials", trials);
  check_probability("the probability", theta);
}

@arguments(real, probability)
real binomial_lpmf(ints n, ints trials, reals theta) {
  check_binomial(trials, theta);
  check_between("the variate", n, 0, trials);
  return log_binomial_coefficient(trials, n) + weighted_log(n, log(theta)) + weighted_log(trials - n, log1m(theta));
}

real binomial_lcdf(ints n, ints trials, reals theta) {
  check_binomial(trials, theta);
  return n < 0 ? negative_infinity() : n >= trials ? 0.0 : log_inc_beta(trials - n, n + 1.0, 1 - theta, theta);
}

real binomial_lccdf(ints n, ints trials, reals theta) {
  check_binomial(trials, theta);
  return n < 0 ? 0.0 : n >= trials ? negative_infinity() : log_inc_beta(n + 1.0, trials - n, theta, 1 - theta);
}

int binomial_rng(ints trials, reals theta) {
  check_binomial(trials, theta);
  return binomial_count_rng(trials, theta);
}

real binomial_logit_lpmf(ints n, ints trials, reals alpha) {
  check_nonnegative("the number of trials", trials);
  check_between("the variate", n, 0, trials);
  check_not_nan("the log odds", alpha);
  return log_binomial_coefficient(trials, n) + log_odds_kernel(n, trials - n, alpha);
}

// Beta-binomial

@internal void check_beta_binomial(int trials, real alpha, real beta) {
  check_nonnegative("the number of trials", trials);
  check_beta(alpha, beta);
}

@unchecked_if_empty
@arguments(real, positive, positive)
real beta_binomial_lpmf(ints n, ints trials, reals alpha, reals beta) {
  check_beta_binomial(trials, alpha, beta);
  return n < 0 || n > trials ? negative_infinity()
         : log_binomial_coefficient(trials, n) + lgamma_increase(alpha, n) + lgamma_increase(beta, trials - n)
           - lgamma_increase(alpha + beta, trials);
}

@internal real log_beta_binomial_mass(int first, int last, int trials, real alpha, real beta) {
  check_beta_binomial(trials, alpha, beta);
  int start = max(first, 0);
  vector[max(min(last, trials) - start + 1, 0)] terms;
  for (k in 1:rows(terms)) terms[k] = beta_binomial_lpmf(start + k - 1 | trials, alpha, beta);
  return rows(terms) > trials ? 0.0 : log_sum_exp(terms);
}

@unchecked_if_empty
real beta_binomial_lcdf(ints n, ints trials, reals alpha, reals beta) {
  return log_beta_binomial_mass(0, n, trials, alpha, beta);
}

@unchecked_if_empty
real beta_binomial_lccdf(ints n, ints trials, reals alpha, reals beta) {
  return log_beta_binomial_mass(min(n, trials) + 1, trials, trials, alpha, beta);
}

int beta_binomial_rng(ints trials, reals alpha, reals beta) { return binomial_rng(trials, beta_rng(alpha, beta)); }

// Hypergeometric: the successes in `draws` from `a` successes and `b` failures

@internal void check_urn(int draws, int a, int b) {
  check_nonnegative("the number of successes", a);
  check_nonnegative("the number of failures", b);
  check_between("the number of draws", draws, 0, a + b);
}

real hypergeometric_lpmf(int n, int draws, int a, int b) {
  check_urn(draws, a, b);
  check_between("the variate", n, max(0, draws - b), min(a, draws));
  return log_binomial_coefficient(a, n) + log_binomial_coefficient(b, draws - n)
         - log_binomial_coefficient(a + b, draws);
}

int hypergeometric_rng(int draws, int a, int b) {
  check_urn(draws, a, b);
  int n = 0;
  for (k in 1:draws) n += uniform_integer_rng(k, a + b) - k < a - n;
  return n;
}

// Discrete range

@internal void check_range(int low, int high) {
  require(low <= high, "the lower bound is ", low, ", but must be at most the upper bound, ", high);
}

// The log probability of `count` of the values.
@internal real log_range_share(real count, int low, int high) {
  check_range(low, high);
  return log(fmin(fmax(count, 0.0) / (1.0 + high - low), 1.0));
}

real discrete_range_lpmf(ints n, ints low, ints high) { return log_range_share(n >= low && n <= high, low, high); }
real discrete_range_lcdf(ints n, ints low, ints high) { return log_range_share(1.0 + n - low, low, high); }
real discrete_range_lccdf(ints n, ints low, ints high) { return log_range_share(1.0 * high - n, low, high); }
int discrete_range_rng(ints low, ints high) {
  check_range(low, high);
  return uniform_integer_rng(low, high);
}
