data {
  int<lower=1> N;
  vector[N] treatment, age, weight, smoker, marker;
  array[N] int<lower=0, upper=1> recovered;
  // The sampler supplies these two.
  int<lower=0, upper=9> K;
  array[K] int<lower=1, upper=9> active;
}
transformed data {
  // In the order of the manifest's candidates.
  matrix[N, 9] X = [treatment', age', weight', smoker', marker',
                    (treatment .* age)', (treatment .* weight)', (treatment .* smoker)', (treatment .* marker)']';
}
parameters {
  real alpha;
  vector[K] beta;
}
model {
  alpha ~ normal(0, 2.5);
  beta ~ normal(0, 1);
  recovered ~ bernoulli_logit(alpha + X[:, active] * beta);
}
