data {
  int<lower=1> N;
  vector[N] y;
}
parameters {
  real alpha;
}
model {
  alpha ~ normal(0, 5);
  y ~ normal(alpha, 0.75);
}
