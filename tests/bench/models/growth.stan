// A logistic growth curve with heavy-tailed errors.
data {
  int N;
  vector[N] age;
  vector[N] size;
}
parameters {
  real<lower=0> limit;
  real midpoint;
  real<lower=0> rate;
  real<lower=0> sigma;
}
model {
  limit ~ lognormal(2, 1);
  midpoint ~ normal(5, 3);
  rate ~ lognormal(0, 1);
  sigma ~ exponential(1);
  size ~ student_t(4, limit * inv_logit(rate * (age - midpoint)), sigma);
}
