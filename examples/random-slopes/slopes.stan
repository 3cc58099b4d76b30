// Every subject also learns at a rate of their own, which may go with their level.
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
  real<lower=0> rate_sd;
  real<lower=-1, upper=1> correlation;
  vector[J] own_level;
  vector[J] own_rate;
}
model {
  level ~ normal(0, 5);
  rate ~ normal(0, 1);
  sigma ~ exponential(1);
  level_sd ~ exponential(1);
  rate_sd ~ exponential(2);
  correlation ~ uniform(-1, 1);
  own_level ~ normal(level, level_sd);
  own_rate ~ normal(rate + correlation * rate_sd / level_sd * (own_level - level),
                    rate_sd * sqrt(1 - square(correlation)));
  score ~ normal(own_level[subject] + own_rate[subject] .* session, sigma);
}
