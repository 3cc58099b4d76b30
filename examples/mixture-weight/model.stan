// The share of the first of two normal components, whose means and spreads are known.
data {
  int<lower=0> N;
  vector[N] x;
}
parameters {
  real<lower=0, upper=1> weight;
}
model {
  weight ~ uniform(0, 1);
  for (value in x)
    target += log_mix(weight, normal_lpdf(value | 7, 0.5), normal_lpdf(value | 10, 0.5));
}
