// Distributions of categories, of their counts and of their probabilities. What an array of variates shares is
// checked and computed once, outside the loop over them.

@internal real chosen(ints n, vector values) {
  check_between("the variate", n, 1, rows(values));
  return values[n];
}

real categorical_lpmf(int n, vector theta) {
  validate_simplex("the vector of probabilities", theta);
  return log(chosen(n, theta));
}

real categorical_lpmf(array[] int n, vector theta) {
  validate_simplex("the vector of probabilities", theta);
  vector[rows(theta)] log_theta = log(theta);
  return chosen(n, log_theta);
}

int categorical_rng(vector theta) {
  validate_simplex("the vector of probabilities", theta);
  return weighted_position_rng(theta);
}

// The log of the sum of the odds. Log odds of minus infinity rule a category out, but one must remain.
@internal real log_total_odds(vector beta) {
  real log_sum = log_sum_exp(beta);
  real total = rows(beta) == 0 ? 0.0 : log_sum;
  require(abs(total) < positive_infinity(), "the largest of the log odds must be finite, and none may be NaN");
  return total;
}

@internal vector category_probabilities(vector beta) {
  check_not_empty("the vector of log odds", rows(beta));
  real total = log_total_odds(beta);
  vector[rows(beta)] odds = exp(beta - total);
  return odds / sum(odds);
}

@for(N in int, array[] int) real categorical_logit_lpmf(N n, vector beta) {
  return chosen(n, beta) - size(n) * log_total_odds(beta);
}

int categorical_logit_rng(vector beta) { return weighted_position_rng(category_probabilities(beta)); }

// Ordered categories. An infinite location or cutpoint rules categories out.

@internal @for(C in vector, row_vector) void check_cutpoints(C c) {
  validate_ordered("the vector of cutpoints", to_vector(c));
  check_not_nan("the vector of cutpoints", c);
}

@internal void check_cutpoints(array[] vector c) {
  for (cutpoints in c) check_cutpoints(cutpoints);
}

@internal void check_ordinal(int n, real eta, vector c) {
  check_between("the variate", n, 1, rows(c) + 1);
  check_not_nan("the location", eta);
}

@internal real ordered_logistic_terms(ints n, reals eta, vectors c) {
  check_ordinal(n, eta, c);
  return (n > 1 ? log_inv_logit(eta - c[n - 1]) : 0.0) + (n <= rows(c) ? log_inv_logit(c[n] - eta) : 0.0)
         + (n > 1 && n <= rows(c) ? log1m_exp(c[n - 1] - c[n]) : 0.0);
}

// The interval is reflected, if need be, into the lower half, where Phi is accurate.
@internal real ordered_probit_terms(ints n, reals eta, vectors c) {
  check_ordinal(n, eta, c);
  real low = n > 1 ? c[n - 1] - eta : negative_infinity();
  real high = n <= rows(c) ? c[n] - eta : positive_infinity();
  return log_diff_exp(log_Phi(low > -high ? -low : high), log_Phi(low > -high ? -high : low));
}

@for(N in int, array[] int) @for(E in real, vector) @for(C in vector, array[] vector) real ordered_logistic_lpmf(N n, E eta, C c) {
  if (size(n) > 0) check_cutpoints(c);
  return ordered_logistic_terms(n, eta, c);
}

@for(N in int, array[] int) @for(E in real, vector) @for(C in vector, array[] vector) real ordered_probit_lpmf(N n, E eta, C c) {
  check_cutpoints(c);
  return ordered_probit_terms(n, eta, c);
}

@internal int category_of(real eta, real noise, vector c) {
  check_not_nan("the location", eta);
  check_cutpoints(c);
  int n = 1;
  for (cutpoint in c) {
    check_not_nan("the location less a cutpoint", eta - cutpoint);
    n += eta + noise > cutpoint;
  }
  return n;
}

int ordered_logistic_rng(real eta, vector c) { return category_of(eta, logistic_rng(0.0, 1.0), c); }
int ordered_probit_rng(real eta, vector c) { return category_of(eta, std_normal_rng(), c); }

// Counts

@internal real log_multinomial_coefficient(array[] int counts, int categories) {
  check_same_size("the number of counts", size(counts), "that of categories", categories);
  real total = log_factorial(sum(counts));
  for (count in counts) {
    check_nonnegative("a count", count);
    total -= log_factorial(count);
  }
  return total;
}

@internal real log_multinomial(array[] int counts, vector log_theta) {
  real total = log_multinomial_coefficient(counts, rows(log_theta));
  for (k in 1:size(counts)) total += weighted_log(counts[k], log_theta[k]);
  return total;
}

real multinomial_lpmf(array[] int counts, vector theta) {
  validate_simplex("the vector of probabilities", theta);
  return log_multinomial(counts, log(theta));
}

real multinomial_logit_lpmf(array[] int counts, vector beta) {
  check_not_empty("the vector of log odds", rows(beta));
  return log_multinomial(counts, beta - log_total_odds(beta));
}

array[] int multinomial_rng(vector theta, int trials) {
  validate_simplex("the vector of probabilities", theta);
  check_nonnegative("the number of trials", trials);
  vector[rows(theta)] mass = cumulative_sum(theta);
  array[rows(theta)] int counts;
  int left = trials;
  for (k in countdown(rows(theta))) {
    counts[k] = left == 0 ? 0 : binomial_count_rng(left, theta[k] / mass[k]);
    left -= counts[k];
  }
  return counts;
}

array[] int multinomial_logit_rng(vector beta, int trials) {
  return multinomial_rng(category_probabilities(beta), trials);
}

real dirichlet_multinomial_lpmf(array[] int counts, vector alpha) {
  check_positive_finite("the vector of concentrations", alpha);
  real total = log_multinomial_coefficient(counts, rows(alpha));
  for (k in 1:size(counts)) total += lgamma_increase(alpha[k], counts[k]);
  return rows(alpha) == 0 ? 0.0 : total - lgamma_increase(sum(alpha), sum(counts));
}

array[] int dirichlet_multinomial_rng(vector alpha, int trials) {
  return multinomial_rng(dirichlet_rng(alpha), trials);
}

// Probabilities

@support(simplex) @arguments(positive)
real dirichlet_lpdf(vectors theta, vectors alpha) {
  check_same_size("the number of probabilities", rows(theta), "that of concentrations", rows(alpha));
  check_positive_finite("the vector of concentrations", alpha);
  validate_simplex("the variate", theta);
  real constant = positive_lgamma(sum(alpha));
  for (concentration in alpha) constant -= positive_lgamma(concentration);
  real total = 0;
  for (k in 1:rows(theta)) total += weighted_log(alpha[k] - 1, log(theta[k]));
  return constant + total;
}

vector dirichlet_rng(vector alpha) {
  check_positive_finite("the vector of concentrations", alpha);
  vector[rows(alpha)] logits;
  for (k in 1:rows(alpha)) logits[k] = log_gamma_rng(alpha[k]);
  return softmax(logits);
}
