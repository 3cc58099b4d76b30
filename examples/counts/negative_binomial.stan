data {
  int<lower=1> N;
  array[N] int<lower=0> y;
}
parameters {
  real<lower=0> rate;
  real<lower=0> shape;
}
model {
  rate ~ gamma(2, 0.5);
  shape ~ normal(0, 10) T[0, ];
  y ~ neg_binomial_2(rate, shape);
}
generated quantities {
  int y_next = neg_binomial_2_rng(rate, shape);
}
