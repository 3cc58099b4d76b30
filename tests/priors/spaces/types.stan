//== Each constrained type with its own distribution
parameters {
  array[2] simplex[N] a;  //> normalised
  corr_matrix[N] b;  //> normalised
  cholesky_factor_corr[N] c;  //> normalised
  cov_matrix[N] d;  //> normalised
  column_stochastic_matrix[N, 2] e;  //> normalised
  array[2] vector[N] f;  //> normalised
  matrix[N, 2] g;  //> normalised
  real<lower=0, upper=1> h;  //> normalised | uniform
  simplex[2] i;  //> normalised | uniform
  vector[0] j;  //> normalised
}
model {
  a ~ dirichlet(s);
  b ~ lkj_corr(2);
  c ~ lkj_corr_cholesky(2);
  d ~ inv_wishart(5, b);
  for (k in 1:cols(e)) e[:, k] ~ dirichlet(s * h);
  f ~ multi_normal_cholesky(y, c);
  to_vector(g) ~ std_normal();
}
//== No prior. The volumes are 5, 4^2, 1/3!, pi^2/2, 2 pi, (2 pi)^(3/2) and 1/2^2.
parameters {
  real<lower=0, upper=5> a;  //> divided out | mass is 5
  vector<lower=min(y), upper=max(y)>[2] b;  //> divided out | mass is 16
  simplex[4] c;  //> divided out | mass is 0.1667
  corr_matrix[3] d;  //> divided out | mass is 4.935
  cholesky_factor_corr[3] e;  //> divided out | mass is 6.283
  unit_vector[3] f;  //> divided out | mass is 15.75
  row_stochastic_matrix[2, 3] g;  //> divided out | mass is 0.25
  real<lower=0> h;  //> cancels | no prior
  matrix[2, 2] i;  //> cancels | no prior
}
model { y ~ normal(i[1, 1], h); }
//== Orderings keep 1/3! and (1/2!)^2 (1/2)^4, and a sum of zero leaves 1 / sqrt(8 pi)
parameters {
  ordered[N] a;  //> divided out | mass is 0.1667
  array[2] positive_ordered[2] b;  //> divided out | mass is 0.01562
  sum_to_zero_vector[N] c;  //> divided out | mass is 0.1995
}
model {
  for (n in 1:N) a[n] ~ normal(0, 1);
  for (j in 1:2) b[j] ~ normal(0, j);
  c ~ normal(0, 2);
}
//== The same, with corrections
parameters {
  ordered[N] a;  //> normalised
  array[2] positive_ordered[2] b;  //> normalised
  sum_to_zero_vector[N] c;  //> normalised
  unit_vector[3] d;  //> normalised
}
model {
  a ~ normal(0, 1);
  for (j in 1:2) b[j] ~ normal(0, j) T[0, ];
  c ~ normal(0, 2);
  target += lgamma(size(a) + 1) + 2 * lgamma(2 + 1);
  target += -normal_lpdf(0 | 0, 2);
  target += -0.5 * 3 * log(2 * pi());
}
//== Distributions on types that are not their own
parameters {
  ordered[N] a;  //> measured | differ in distribution
  simplex[N] b;  //> measured
  vector<lower=0>[N] c;  //> measured
  tuple(real, real) e;  //> cancels
  real f;  //> cancels | 2 pi
}
model {
  for (n in 1:N) a[n] ~ normal(n, 1);
  b ~ beta(1, 1);
  c ~ multi_normal(y, diag_matrix(s));
  f ~ von_mises(0, 1);
}
