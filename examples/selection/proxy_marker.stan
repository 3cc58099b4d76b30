data {
  int<lower=1> N;
  matrix[N, 3] X;  // dose, genotype, proxy_marker
  vector[N] y;
}
parameters {
  real alpha;
  real proxy_marker;
}
model {
  alpha ~ normal(0, 5);
  proxy_marker ~ normal(0, 2);
  y ~ normal(alpha + proxy_marker * X[:, 3], 0.75);
}
