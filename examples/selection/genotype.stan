data {
  int<lower=1> N;
  matrix[N, 3] X;  // dose, genotype, proxy_marker
  vector[N] y;
}
parameters {
  real alpha;
  real genotype;
}
model {
  alpha ~ normal(0, 5);
  genotype ~ normal(0, 2);
  y ~ normal(alpha + genotype * X[:, 2], 0.75);
}
