// Counts with correlated intercepts and slopes by group.
data {
  int N;
  int J;
  array[N] int<lower=1, upper=J> group;
  vector[N] x;
  array[N] int<lower=0> y;
}
parameters {
  vector[2] mu;
  vector<lower=0>[2] tau;
  real<lower=-1, upper=1> rho;
  vector[J] z_intercept;
  vector[J] z_slope;
}
model {
  vector[J] intercept = mu[1] + tau[1] * z_intercept;
  vector[J] slope = mu[2] + tau[2] * (rho * z_intercept + sqrt(1 - square(rho)) * z_slope);
  mu ~ normal(0, 2);
  tau ~ normal(0, 1);
  z_intercept ~ std_normal();
  z_slope ~ std_normal();
  y ~ poisson_log(intercept[group] + slope[group] .* x);
}
