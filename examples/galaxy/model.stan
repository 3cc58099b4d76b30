// A mixture of K normals, with the priors of Richardson and Green (1997).
data {
  int<lower=1> N;
  vector[N] velocity;
  int<lower=1> K;  // the sampler supplies it
}
transformed data {
  real middle = (min(velocity) + max(velocity)) / 2;
  real spread = max(velocity) - min(velocity);
}
parameters {
  simplex[K] weight;
  ordered[K] mu;
  vector<lower=0>[K] precision;
  real<lower=0> beta;
}
model {
  weight ~ dirichlet(rep_vector(1, K));
  mu ~ normal(middle, spread);
  target += lgamma(K + 1);  // ordering keeps 1/K! of that prior
  precision ~ gamma(2, beta);
  beta ~ gamma(0.2, 10 / square(spread));

  vector[K] log_weight = log(weight);
  vector[K] sigma = inv_sqrt(precision);
  for (n in 1:N) {
    vector[K] term;
    for (k in 1:K) term[k] = log_weight[k] + normal_lpdf(velocity[n] | mu[k], sigma[k]);
    target += log_sum_exp(term);
  }
}
