// The same, with a planet on a circular orbit.
data {
  int<lower=0> N;
  vector[N] day;
  vector[N] velocity;
  vector<lower=0>[N] error;
}
parameters {
  real baseline;
  real<lower=0> jitter;
  real<lower=log(0.7), upper=log(2000)> log_period;
  real a;
  real b;
}
model {
  vector[N] phase = 2 * pi() * day / exp(log_period);
  baseline ~ normal(0, 20);
  jitter ~ normal(0, 5);
  log_period ~ uniform(log(0.7), log(2000));
  a ~ normal(0, 6);
  b ~ normal(0, 6);
  velocity ~ normal(baseline + a * sin(phase) + b * cos(phase), hypot(error, jitter));
}
generated quantities {
  real period = exp(log_period);
  real amplitude = hypot(a, b);
}
