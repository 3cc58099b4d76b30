data {
  int<lower=0> before;
  int<lower=0> after;
}
parameters {
  real<lower=0> rate_before;
  real<lower=0> rate_after;
}
model {
  rate_before ~ gamma(2, 0.1);
  rate_after ~ gamma(2, 0.1);
  before ~ poisson(rate_before);
  after ~ poisson(rate_after);
}
