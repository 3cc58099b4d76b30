// Link functions and arithmetic on logarithms. The logistic functions all go through exp(-|x|), which cannot
// overflow and which the compiler computes once for all of them.

@elementwise real log1m(real x) { return log1p(-x); }
@elementwise real logit(real p) { return with_partials(log(p / (1 - p)), p, 1 / (p * (1 - p))); }

@elementwise real inv_logit(real x) {
  real u = exp(-abs(x));
  real r = 1 / (1 + u);
  return with_partials(x < 0 ? u * r : r, x, u * r * r);
}

@elementwise real log1p_exp(real x) {
  real u = exp(-abs(x));
  return with_partials((x > 0 ? x : 0.0) + log1p(u), x, (x < 0 ? u : 1.0) * (1 / (1 + u)));
}

@elementwise real log_inv_logit(real x) {
  real u = exp(-abs(x));
  return with_partials((x < 0 ? x : 0.0) - log1p(u), x, (x < 0 ? 1.0 : u) * (1 / (1 + u)));
}

@elementwise real log1m_inv_logit(real x) { return -log1p_exp(x); }

// weight * x, but zero where a weight of zero meets an infinity. Two vast factors stand in for the infinity,
// since a test of the weight would keep rows with different weights from being collapsed.
@internal real weighted_odds(real weight, real x) {
  int is_limit = is_inf(x);
  return (weight * (is_limit ? (x < 0 ? -1e300 : 1e300) : x)) * (is_limit ? 1e300 : 1.0);
}

// a log_inv_logit(x) + b log1m_inv_logit(x), where a weight of zero cancels an infinity.
@internal real log_odds_kernel(real a, real b, real x) {
  real u = exp(-abs(x));
  real excess = log1p(u);
  real weight = x < 0 ? a : -b;
  real linear = is_constant(a) && is_constant(b) && a != 0 && b != 0 ? weight * x : weighted_odds(weight, x);
  return with_partials(linear - (a + b) * excess,
                       x, (x < 0 ? a - b * u : a * u - b) * (1 / (1 + u)),
                       a, (x < 0 ? x : 0.0) - excess, b, (x < 0 ? 0.0 : -x) - excess);
}

// What rounding took from `complement`, which is 1 - p. For p <= 1/2, adding it to log(complement) gives log1m(p) to
// a unit in the last place, so one logarithm serves both sides of a choice between log and log1m.
@internal real lost_in_complement(real p, real complement) { return (1 - complement) - p; }

// Maechler (2012), "Accurately computing log(1 - exp(-|a|))".
@elementwise real log1m_exp(real x) {
  real u = exp(x);
  real less_one = expm1(x);
  real rest = x > -log2() ? -less_one : 1 - u;
  return with_partials(log(rest) + (x > -log2() ? 0.0 : lost_in_complement(u, rest)), x, u / less_one);
}

@elementwise real log_sum_exp(real x, real y) {
  real u = exp(x == y ? 0.0 : -abs(x - y));
  real r = 1 / (1 + u);
  return with_partials((x > y ? x : y) + log1p(u), x, x < y ? u * r : r, y, x < y ? r : u * r);
}

@elementwise real log_diff_exp(real x, real y) {
  return y == negative_infinity() ? x : x + log1m_exp(y - x);
}

@elementwise real log_inv_logit_diff(real x, real y) {
  return log_inv_logit(x) + log1m_inv_logit(y) + log1m_exp(y - x);
}

@elementwise real inv_cloglog(real x) { return with_partials(-expm1(-exp(x)), x, exp(x - exp(x))); }
@internal real log_inv_cloglog(real x) { return x < -37 ? x : log1m_exp(-exp(x)); }

// A weight times a logarithm, with 0 log 0 = 0.
@internal real weighted_log(int weight, real log_x) { return weight == 0 ? 0.0 : weight * log_x; }
@internal real weighted_log(real weight, real log_x) {
  return log_x == negative_infinity() && weight == 0 ? 0.0 : weight * log_x;
}

@elementwise real lmultiply(real x, real y) { return weighted_log(x, log(y)); }
@elementwise real binary_log_loss(int y, real p) { return y != 0 ? -log(p) : -log1m(p); }

// The log probability of an interval, from whichever tail holds less of the distribution.
@internal real log_interval_mass(real lcdf_lower, real lcdf_upper, real lccdf_lower, real lccdf_upper) {
  int is_left = lcdf_upper < lccdf_lower;
  return log_diff_exp(is_left ? lcdf_upper : lccdf_lower, is_left ? lcdf_lower : lccdf_upper);
}

// What to subtract from each element so that the largest exponential is 1.
@internal @for(C in vector, row_vector, matrix, array[] real) real exponent_shift(C x) {
  real largest = negative_infinity();
  for (element in x) largest = element > largest ? element : largest;
  return is_inf(largest) ? 0.0 : detached(largest);
}

@for(C in vector, row_vector, matrix, array[] real) real log_sum_exp(C x) {
  real shift = exponent_shift(x);
  real total = 0;
  for (element in x) total += exp(element - shift);
  return shift + log(total);
}

vector softmax(vector x) {
  vector[rows(x)] weights = exp(x - exponent_shift(x));
  return weights / sum(weights);
}

vector log_softmax(vector x) {
  check_not_empty("the vector", rows(x));
  return x - log_sum_exp(x);
}

real log_mix(real theta, real first, real second) {
  check_probability("the weight", theta);
  check_not_nan("the first log density", first);
  check_not_nan("the second log density", second);
  return log_sum_exp(log(theta) + first, log1m(theta) + second);
}

@for(W in vector, row_vector, array[] real) @for(L in vector, row_vector, array[] real) real log_mix(W theta, L lambda) {
  check_same_size("the number of weights", size(theta), "that of log densities", size(lambda));
  for (weight in theta) check_probability("a weight", weight);
  for (term in lambda) require(term < positive_infinity(), "a log density is ", term, ", but must be less than infinity");
  return log_sum_exp(log(to_vector(theta)) + to_vector(lambda));
}

@for(W in vector, row_vector, array[] real) @for(L in array[] vector, array[] row_vector) real log_mix(W theta, L lambda) {
  real total = 0;
  for (n in 1:size(lambda)) total += log_mix(theta, lambda[n]);
  return total;
}
