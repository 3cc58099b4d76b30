data {
  int<lower=0> before;
  int<lower=0> after;
}
parameters {
  real<lower=0> rate;
}
model {
  rate ~ gamma(2, 0.1);
  before ~ poisson(rate);
  after ~ poisson(rate);
}
