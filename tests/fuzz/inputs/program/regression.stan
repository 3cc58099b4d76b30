data {
  int N;
  matrix[N, 2] X;
  vector[N] y;
  array[N] int<lower=1, upper=3> g;
}
parameters {
  vector[2] b;
  vector[3] u;
  real<lower=0> s;
}
model {
  u ~ normal(0, s);
  y ~ normal(X * b + u[g], s);
  g ~ poisson_log(u);
}
generated quantities {
  array[N] real r = normal_rng(X * b, s);
}
