// Logistic regression on the columns that are on.
data {
  int<lower=2> N;
  int<lower=1> P;
  matrix[N, P] X;
  array[N] int<lower=0, upper=1> y;
  real centre;          // of the intercept's prior
  real<lower=0> unit;   // of the linear predictor
  real<lower=0> scale;  // of an effect, in those units for each standard deviation of its column
  int<lower=0> K;
  array[K] int on;
}
transformed data {
  row_vector[P] means;
  vector[P] spreads;
  matrix[N, P] Z;
  for (p in 1:P) {
    means[p] = mean(X[:, p]);
    spreads[p] = sd(X[:, p]);
    Z[:, p] = unit * (X[:, p] - means[p]) / spreads[p];
  }
}
parameters {
  real standardised_intercept;
  vector[K] standardised;
}
model {
  standardised_intercept ~ normal(0, 2.5);
  standardised ~ normal(0, scale);
  y ~ bernoulli_logit(centre + unit * standardised_intercept + Z[:, on] * standardised);
}
generated quantities {
  vector[K] beta = unit * standardised ./ spreads[on];
  real Intercept = centre + unit * standardised_intercept - means[on] * beta;
}
