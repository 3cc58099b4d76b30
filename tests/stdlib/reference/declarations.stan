// Every constrained type. Each case adds one variable to the sum of all the log Jacobians.
functions {
#include weigh.stan
}
parameters {
  real which;
  real<lower=1.5> above;
  real<upper=above> below;
  vector<lower=below, upper=above>[2] between;
  vector<lower=[negative_infinity(), 1, negative_infinity()]', upper=[2, positive_infinity(), positive_infinity()]'>[3] open;
  array[2] matrix<offset=below, multiplier=above>[2, 3] affine;
  array[2] ordered[3] increasing;
  positive_ordered[3] positive;
  array[2] simplex[4] weights;
  simplex[1] certain;
  unit_vector[3] direction;
  sum_to_zero_vector[4] contrasts;
  sum_to_zero_matrix[3, 4] interactions;
  column_stochastic_matrix[3, 4] by_column;
  row_stochastic_matrix[4, 3] by_row;
  cholesky_factor_corr[4] correlation_factor;
  cholesky_factor_cov[4, 3] tall_factor;
  array[2] corr_matrix[4] correlation;
  cov_matrix[3] covariance;
  array[2] tuple(real<lower=0>, simplex[3]) pairs;
}
model {
#include cases.stan
}
