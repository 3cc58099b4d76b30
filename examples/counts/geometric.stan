data {
  int<lower=1> N;
  array[N] int<lower=0> y;
}
parameters {
  real<lower=0> rate;
}
model {
  rate ~ gamma(2, 0.5);
  y ~ neg_binomial_2(rate, 1);
}
generated quantities {
  int y_next = neg_binomial_2_rng(rate, 1);
}
