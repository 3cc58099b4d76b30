// A random-effects meta-analysis of a few noisy studies, not centred.
data {
  int J;
  vector[J] estimate;
  vector<lower=0>[J] se;
}
parameters {
  real mu;
  real<lower=0> tau;
  vector[J] z;
}
model {
  mu ~ normal(0, 2);
  tau ~ normal(0, 1);
  z ~ std_normal();
  estimate ~ normal(mu + tau * z, se);
}
