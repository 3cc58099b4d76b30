// Two normal components with unknown weight, means and spreads. The order of the means fixes their labels.
data {
  int<lower=0> N;
  vector[N] x;
}
parameters {
  real<lower=0, upper=1> weight;
  ordered[2] centre;
  vector<lower=0>[2] precision;
}
transformed parameters {
  vector[2] spread = inv_sqrt(precision);
}
model {
  weight ~ uniform(0, 1);
  centre ~ normal(0, 10);
  precision ~ gamma(0.5, 1 / 10.0);
  for (value in x)
    target += log_mix(weight, normal_lpdf(value | centre[1], spread[1]),
                      normal_lpdf(value | centre[2], spread[2]));
}
