// Counts whose logarithmic rate is linear in one predictor.
data {
  int<lower=0> N;
  vector[N] exposure;
  array[N] int<lower=0> count;
}
parameters {
  real intercept;
  real slope;
}
model {
  [intercept, slope] ~ normal(0, 10);
  count ~ poisson_log(intercept + slope * exposure);
}
