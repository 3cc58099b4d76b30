// Response times and choices from a diffusion between two boundaries, whose drift follows the stimulus.
data {
  int N;
  vector[N] stimulus;
  vector<lower=0>[N] time;
  array[N] int<lower=0, upper=1> is_upper;
}
parameters {
  real<lower=0> separation;
  real<lower=0, upper=min(time)> delay;
  real<lower=0, upper=1> start;
  real bias, sensitivity;
}
model {
  separation ~ lognormal(0, 1);
  delay ~ uniform(0, min(time));
  start ~ beta(2, 2);
  bias ~ normal(0, 2);
  sensitivity ~ normal(0, 2);
  for (n in 1:N) {
    real drift = bias + sensitivity * stimulus[n];
    time[n] ~ wiener(separation, delay, is_upper[n] ? start : 1 - start, is_upper[n] ? drift : -drift);
  }
}
