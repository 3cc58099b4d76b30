// A star's radial velocities, with no planet.
data {
  int<lower=0> N;
  vector[N] day;
  vector[N] velocity;
  vector<lower=0>[N] error;
}
parameters {
  real baseline;
  real<lower=0> jitter;
}
model {
  baseline ~ normal(0, 20);
  jitter ~ normal(0, 5);
  velocity ~ normal(baseline, hypot(error, jitter));
}
