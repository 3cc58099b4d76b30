data {
  real estimate;
  real<lower=0> standard_error;
  real<lower=0> prior_scale;
}
parameters {
  real effect;
}
model {
  effect ~ normal(0, prior_scale);
  estimate ~ normal(effect, standard_error);
}
