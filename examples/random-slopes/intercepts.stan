// Every subject has a level of their own, and all learn at the same rate.
data {
  int<lower=0> N;
  int<lower=1> J;
  array[N] int<lower=1, upper=J> subject;
  vector[N] session;
  vector[N] score;
}
parameters {
  real level;
  real rate;
  real<lower=0> sigma;
  real<lower=0> level_sd;
  vector[J] own_level;
}
model {
  level ~ normal(0, 5);
  rate ~ normal(0, 1);
  sigma ~ exponential(1);
  level_sd ~ exponential(1);
  own_level ~ normal(level, level_sd);
  score ~ normal(own_level[subject] + rate * session, sigma);
}
