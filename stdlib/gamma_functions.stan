// The gamma function and its relatives. Positive arguments use Stirling's series (DLMF 5.11.1 and 5.11.2),
// which is good to 1e-15 from 8 on; smaller ones are first raised by 8. That code has no loops, so it vectorises.

// lgamma(z) - ((z - 1/2) log z - z + log(2 pi) / 2), from r = 1 / z.
@internal real stirling_remainder(real r) {
  real s = r * r;
  return r * (1.0 / 12 - s * (1.0 / 360 - s * (1.0 / 1260 - s * (1.0 / 1680 - s * (1.0 / 1188
         - s * (691.0 / 360360 - s * (1.0 / 156)))))));
}

// log z - digamma(z), from r = 1 / z.
@internal real digamma_remainder(real r) {
  real s = r * r;
  return 0.5 * r + s * (1.0 / 12 - s * (1.0 / 120 - s * (1.0 / 252 - s * (1.0 / 240 - s * (1.0 / 132
         - s * (691.0 / 32760 - s * (1.0 / 12)))))));
}

// Where a number is raised: x (x + 1) ... (x + 7), and the derivative of its logarithm. Otherwise 1 and 0.
@internal real eight_factors(int is_raised, real x) {
  real u = x * (x + 7);
  return is_raised ? u * (u + 6) * ((u + 10) * (u + 12)) : 1.0;
}

@internal real eight_reciprocals(int is_raised, real x) {
  real u = x * (x + 7);
  return (is_raised ? (2 * x + 7) * (720 + u * (504 + u * (84 + 4 * u))) : 0.0) / eight_factors(is_raised, x);
}

@internal real positive_digamma(real x) {
  real z = x < 8 ? x + 8 : x;
  return log(z) - digamma_remainder(1 / z) - eight_reciprocals(x < 8, x);
}

// 1 / (x + j)^2 + 1 / (x + 7 - j)^2
@internal real inverse_square_pair(real x, int j) {
  real r = 1 / ((x + j) * (x + (7 - j)));
  return square((2 * x + 7) * r) - 2 * r;
}

// DLMF 5.15.8.
@internal real positive_trigamma(real x) {
  real r = 1 / (x < 8 ? x + 8 : x);
  real s = r * r;
  real series = r + s * (0.5 + r * (1.0 / 6 - s * (1.0 / 30 - s * (1.0 / 42 - s * (1.0 / 30 - s * (5.0 / 66
                - s * (691.0 / 2730 - s * (7.0 / 6 - s * (3617.0 / 510 - s * (43867.0 / 798))))))))));
  return series + (x < 8 ? inverse_square_pair(x, 3) + inverse_square_pair(x, 2) + inverse_square_pair(x, 1)
                           + inverse_square_pair(x, 0) : 0.0);
}

// A sum of terms, whose logarithms a long loop can take as one.
@internal real stirling_lgamma(real x) {
  real z = x < 8 ? x + 8 : x;
  return with_partials((z - 0.5) * (log(z) - 1) + (log_root_two_pi() - 0.5) + stirling_remainder(1 / z)
                       - log(eight_factors(x < 8, x)),
                       x, positive_digamma(x));
}

@internal real positive_lgamma(real x) {
  return with_partials(x == 1 || x == 2 ? 0.0 : stirling_lgamma(x), x, positive_digamma(x));
}

// lgamma(x + n) - lgamma(x) for x > 0 and n > -1, without the cancellation that a large x would bring.
@internal real lgamma_increase(real x, real n) {
  int is_raised = x < 8;
  real z = is_raised ? x + 8 : x;
  real growth = log1p(n / z);
  real r = 1 / (z + n);
  real increase = (z + n - 0.5) * growth + n * (log(z) - 1) + (stirling_remainder(r) - stirling_remainder(1 / z))
                  - (log(eight_factors(is_raised, x + n)) - log(eight_factors(is_raised, x)));
  real shortfall = digamma_remainder(r) + eight_reciprocals(is_raised, x + n);
  return with_partials(increase,
                       x, growth + (digamma_remainder(1 / z) + eight_reciprocals(is_raised, x) - shortfall),
                       n, growth + log(z) - shortfall);
}

@internal @native real c_lgamma(real x);
@internal @native real c_tgamma(real x);
@internal @native real polygamma(int order, real x);

@internal real plain_trigamma(real x) { return x > 1e-100 ? positive_trigamma(x) : polygamma(1, x); }

@elementwise real lgamma(real x) {
  return x > 0 ? positive_lgamma(x) : with_partials(c_lgamma(x), x, polygamma(0, x));
}

@elementwise real tgamma(real x) { return with_partials(c_tgamma(x), x, c_tgamma(x) * polygamma(0, x)); }
@elementwise real digamma(real x) {
  return with_partials(x > 0 ? positive_digamma(x) : polygamma(0, x), x, plain_trigamma(x));
}
@elementwise real trigamma(real x) { return with_partials(plain_trigamma(x), x, polygamma(2, x)); }

@elementwise real lmgamma(int k, real x) {
  real total = 0.25 * k * (k - 1) * log_pi();
  for (j in 1:k) total += lgamma(x + 0.5 * (1 - j));
  return total;
}

@internal real positive_lbeta(real a, real b) {
  real smaller = a < b ? a : b;
  return positive_lgamma(smaller) - lgamma_increase(a < b ? b : a, smaller);
}

// The same where only the absolute error matters.
@internal real log_beta_constant(real a, real b) {
  real smaller = a < b ? a : b;
  return stirling_lgamma(smaller) - lgamma_increase(a < b ? b : a, smaller);
}

@elementwise real lbeta(real a, real b) {
  require(!(a < 0 || b < 0), "the arguments are ", a, " and ", b, ", but must not be negative");
  return a == 0 || b == 0 ? positive_infinity() : is_inf(a + b) ? negative_infinity() : positive_lbeta(a, b);
}

@elementwise real beta(real a, real b) {
  return a > 0 && b > 0 ? exp(lbeta(a, b)) : tgamma(a) * tgamma(b) / tgamma(a + b);
}

// Factorials and binomial coefficients. Counts are mostly data, so theirs are native: less code to compile.

@internal @native real log_factorial(int n);
@internal @native real log_binomial_coefficient(int n, int k);
@internal @native real binomial_coefficient(int n, int k);

@elementwise real lchoose(real n, real k) {
  require(!(n < -1 || k < -1 || n - k < -1), "the arguments are ", n, " and ", k,
          ", but neither they nor their difference may be less than -1");
  real smaller = k < n - k ? k : n - k;
  return smaller == -1 ? negative_infinity()
         : lgamma_increase(n - smaller + 1, smaller) - positive_lgamma(smaller + 1);
}

@elementwise int choose(int n, int k) {
  check_nonnegative("the first argument", n);
  check_nonnegative("the second argument", k);
  return checked_int(k > n ? 0.0 : round(binomial_coefficient(n, k)));
}

@elementwise real log_rising_factorial(real x, real n) {
  require(!(x <= 0), "the first argument is ", x, ", but must be positive");
  return n >= 0 && n < x ? lgamma_increase(x, n) : lgamma(x + n) - lgamma(x);
}

@elementwise real log_falling_factorial(real x, real n) {
  require(!(x <= 0), "the first argument is ", x, ", but must be positive");
  return n >= 0 && 2 * n < x ? lgamma_increase(x - n + 1, n) : positive_lgamma(x + 1) - lgamma(x - n + 1);
}

// x (x + stride) (x + 2 stride) ..., with n factors.
@internal real progression_product(real x, int n, real stride) {
  check_not_nan("the first argument", x);
  check_nonnegative("the second argument", n);
  real product = 1;
  for (k in 1:n) product *= x + (k - 1) * stride;
  return product;
}

@elementwise real rising_factorial(real x, int n) { return progression_product(x, n, 1.0); }
@elementwise real falling_factorial(real x, int n) { return progression_product(x, n, -1.0); }
@elementwise int rising_factorial(int x, int n) { return checked_int(progression_product(x, n, 1.0)); }
@elementwise int falling_factorial(int x, int n) { return checked_int(progression_product(x, n, -1.0)); }

// Incomplete gamma and beta functions

@internal @native real gamma_tail(real a, real x, int is_upper);
@internal @native real gamma_tail_shape_slope(real a, real x, int is_upper);

// The log of gamma_p(a, x), or of gamma_q(a, x) if `is_upper`, with no underflow.
@internal real log_inc_gamma(real a, real x, int is_upper) {
  real log_tail = gamma_tail(a, x, is_upper);
  return with_partials(log_tail, a, gamma_tail_shape_slope(a, x, is_upper),
                       x, x == 0 || is_inf(x) ? 0.0
                          : (is_upper ? -1 : 1) * exp((a - 1) * log(x) - x - c_lgamma(a) - log_tail));
}

@elementwise real gamma_p(real a, real x) {
  check_positive("the shape", a);
  check_nonnegative("the second argument", x);
  return exp(log_inc_gamma(a, x, 0));
}

@elementwise real gamma_q(real a, real x) {
  check_positive("the shape", a);
  check_nonnegative("the second argument", x);
  return exp(log_inc_gamma(a, x, 1));
}

@internal @native real beta_tail(real a, real b, real x, real y);
@internal @native real beta_tail_shape_slope(real a, real b, real x, real y, int is_second);
@internal @native real beta_log_density(real a, real b, real x, real y);

// The log of inc_beta(a, b, x), with no underflow. `y` is 1 - x, computed without cancellation; the smaller of
// the two carries the derivative. The upper tail is log_inc_beta(b, a, y, x).
@internal real log_inc_beta(real a, real b, real x, real y) {
  real log_tail = beta_tail(a, b, x, y);
  real slope = x == 0 || y == 0 ? 0.0 : exp(beta_log_density(a, b, x, y) - log_tail);
  return with_partials(log_tail, a, beta_tail_shape_slope(a, b, x, y, 0), b, beta_tail_shape_slope(a, b, x, y, 1),
                       x, x < y ? slope : 0.0, y, x < y ? 0.0 : -slope);
}

real inc_beta(real a, real b, real x) {
  check_beta(a, b);
  check_probability("the third argument", x);
  return exp(log_inc_beta(a, b, x, 1 - x));
}

@internal @native real beta_quantile(real a, real b, real p);
real inv_inc_beta(real a, real b, real p) {
  check_beta(a, b);
  check_probability("the probability", p);
  real x = beta_quantile(a, b, p);
  real slope = exp(-beta_log_density(a, b, x, 1 - x));
  return with_partials(x, p, slope, a, -p * slope * beta_tail_shape_slope(a, b, x, 1 - x, 0),
                       b, -p * slope * beta_tail_shape_slope(a, b, x, 1 - x, 1));
}
