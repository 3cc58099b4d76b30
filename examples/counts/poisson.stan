data {
  int<lower=1> N;
  array[N] int<lower=0> y;
}
parameters {
  real<lower=0> rate;
}
model {
  rate ~ gamma(2, 0.5);
  y ~ poisson(rate);
}
generated quantities {
  int y_next = poisson_rng(rate);
}
