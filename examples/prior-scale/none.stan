data {
  real estimate;
  real<lower=0> standard_error;
}
model {
  estimate ~ normal(0, standard_error);
}
