// A smooth curve from radial basis functions, whose weights have an unknown scale.
data {
  int N;
  int K;
  matrix[N, K] basis;
  vector[N] y;
}
parameters {
  real alpha;
  vector[K] z;
  real<lower=0> tau;
  real<lower=0> sigma;
}
model {
  alpha ~ normal(0, 2);
  z ~ std_normal();
  tau ~ normal(0, 1);
  sigma ~ exponential(1);
  y ~ normal(alpha + basis * (tau * z), sigma);
}
