// Stochastic volatility, with one latent innovation for each return.
data {
  int N;
  vector[N] y;
}
parameters {
  real level;
  real<lower=-1, upper=1> persistence;
  real<lower=0> scale;
  vector[N] innovation;
}
model {
  vector[N] state;
  state[1] = scale * innovation[1] / sqrt(1 - square(persistence));
  for (n in 2:N)
    state[n] = persistence * state[n - 1] + scale * innovation[n];
  level ~ normal(0, 2);
  persistence ~ normal(0.8, 0.2);
  scale ~ normal(0, 0.5);
  innovation ~ std_normal();
  y ~ normal(0, exp((level + state) / 2));
}
