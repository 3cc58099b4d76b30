// The brightness of standard candles, whose distances are integrals over the history of the expansion.
functions {
  real inverse_rate(real z, real complement, array[] real theta, array[] real reals, array[] int integers) {
    return inv_sqrt(theta[1] * (1 + z) ^ 3 + (1 - theta[1]) * (1 + z) ^ (3 * (1 + theta[2])));
  }
}
data {
  int N;
  vector<lower=0>[N] redshift;
  vector[N] magnitude;
}
transformed data {
  array[0] real no_reals;
  array[0] int no_integers;
}
parameters {
  real<lower=0, upper=1> matter;
  real pressure, level;
}
model {
  matter ~ beta(3, 7);
  pressure ~ normal(-1, 0.3);
  level ~ normal(0, 1);
  for (n in 1:N) {
    real distance = integrate_1d(inverse_rate, 0, redshift[n], {matter, pressure}, no_reals, no_integers);
    magnitude[n] ~ normal(level + 5 * log10((1 + redshift[n]) * distance), 0.15);
  }
}
