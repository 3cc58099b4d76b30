//== Every kind of declaration
data {
  int<lower=0> N, T;
  real<upper=1, lower=-N + 1> beta;
  array[N, 2] tuple(real<lower=0>, array[T] simplex[3]) gamma;
  tuple(int,) single;
  vector[N] floors;;
}
parameters {
  vector<lower=floors>[N] a;
  row_vector<multiplier=2, offset=beta>[N] b;
  matrix<upper=max(a)>[N, T] c;
  ordered[N] d;
  positive_ordered[N] e;
  unit_vector[N] f;
  sum_to_zero_vector[N] g;
  sum_to_zero_matrix[N, T] h;
  cholesky_factor_corr[N] i;
  cholesky_factor_cov[N] j;
  cholesky_factor_cov[N, T] k;
  corr_matrix[N] l;
  cov_matrix[N] m;
  row_stochastic_matrix[N, T] n;
  column_stochastic_matrix[N, T] o;
}
model {
  beta ~ beta(1, T) T[0, ];
  target += gamma_lupdf(a | 100., .5) + 1.0E3 + 1_000 + gamma[1, 2].2[1][3];
}
//== Braces that open an array and braces that open a block
parameters { real x; }
model {
  {x, 2} ~ normal(0, 1);
  {{x, 1}, {2, 3}}[1] ~ normal(0, 1);
  { { } }
  { [x, x] ~ std_normal(); }
  [x, x] ~ std_normal();
  if (x > 0) {x} ~ normal(0, 1); else { }
  for (y in {1.5, x}) target += y;
  profile("part") { target += target(); }
}
//== Overloads, promotion, recursion and forward declarations
functions {
  int is_odd(int n);
  int is_even(int n) { return n == 0 ? 1 : is_odd(n - 1); }
  int is_odd(int n) { return n == 0 ? 0 : is_even(n - 1); }
  int pick(int x) { return x; }
  real pick(real x) { return x; }
  vector exp(vector x, int times) { return times * exp(x); }
  tuple(real, array[] real) pair() { return (1, {2, 3}); }
  real forever(real x) { while (1) { if (x > 0) return x; } }
  real standardized(real y, real mu, real sigma) { reject("a name that the library keeps to itself"); }
}
transformed data {
  int i = pick(1);
  real r;
  array[2] real rs;
  (r, rs) = pair();
  array[2, 2] real powers = pow({{1, 2}, {3, 4}}, 2);
  array[2] int sizes = abs({-1, 2});
  vector[2] v = bessel_first_kind({1, 2}, [1, 2]');
  array[2] real draws = normal_rng(v, 1);
  matrix[2, 2] m = 1 / [v', v'];
  m[{2, 1}, :] .*= m / m;
  r -= normal_cdf(1 | v, 2);
}
//== Functions of functions
functions {
  real slice_lpmf(array[] int y, int start, int end, vector rate) { return poisson_lupmf(y | rate[start:end]); }
  vector decay(real t, vector y, real rate, data int power) { return -rate * y .^ power; }
  array[] real old(real t, array[] real y, array[] real theta, array[] real x_r, array[] int x_i) { return y; }
}
data { array[3] int y; array[3] real times; }
parameters { vector[3] rate; }
model {
  target += reduce_sum(slice_lupmf, y, 1, rate);
  target += ode_bdf_tol(decay, rate, 0, times, 1e-6, 1e-6, 100, 2, 1)[3];
  target += integrate_ode_rk45(old, times, 0, times, {rate[1]}, times, y, 1e-5, 1e-3, 5e2);
}
//== Warnings
transformed data {
  real a = 1 / 2;  //> warning: dividing two integers
  int b = 1 < a < 3;  //> warning: 'a < b < c'
  int c = (1 < a) < 3;
  matrix[1, 1] m = [[1]]^2;  //> warning: '^' raises each element
  real d = d + 1;  //> warning: 'd' is used in its own initial value
  while (c) { break; a = 2; }  //> warning: this statement is never reached
}
