data {
  int<lower=1> N;
  matrix[N, 3] X;  // dose, genotype, proxy_marker
  vector[N] y;
}
parameters {
  real alpha;
  real dose;
  real genotype;
}
model {
  alpha ~ normal(0, 5);
  dose ~ normal(0, 2);
  genotype ~ normal(0, 2);
  y ~ normal(alpha + dose * X[:, 1] + genotype * X[:, 2], 0.75);
}
