// Every constrained type. Each case adds one variable to the sum of all the log Jacobians.
functions {
#include weigh.stan
}
data {
  int three;
}
parameters {
  real which;
  real<lower=1.5> above;
  real<upper=above> below;
  vector<lower=below, upper=above>[three - 1] between;
  vector<lower=[negative_infinity(), 1, negative_infinity()]', upper=[2, positive_infinity(), positive_infinity()]'>[three] open;
  array[three - 1] matrix<offset=below, multiplier=above>[three - 1, three] affine;
  array[three - 1] ordered[three] increasing;
  positive_ordered[three] positive;
  array[three - 1] simplex[three + 1] weights;
  simplex[1] certain;
  unit_vector[three] direction;
  sum_to_zero_vector[three + 1] contrasts;
  sum_to_zero_matrix[three, three + 1] interactions;
  column_stochastic_matrix[three, three + 1] by_column;
  row_stochastic_matrix[three + 1, three] by_row;
  cholesky_factor_corr[three + 1] correlation_factor;
  cholesky_factor_cov[three + 1, three] tall_factor;
  array[three - 1] corr_matrix[three + 1] correlation;
  cov_matrix[three] covariance;
  array[three - 1] tuple(real<lower=0>, simplex[three]) pairs;
}
model {
#include cases.stan
}
