// Returns whose variance follows a GARCH(1, 1) recurrence.
data {
  int N;
  vector[N] y;
}
parameters {
  real level;
  real<lower=0> base;
  real<lower=0, upper=1> shock;
  real<lower=0, upper=1 - shock> memory;
}
model {
  real spread = 1;
  level ~ normal(0, 1);
  base ~ normal(0, 1);
  for (n in 1:N) {
    y[n] ~ normal(level, sqrt(spread));
    spread = base + shock * square(y[n] - level) + memory * spread;
  }
}
