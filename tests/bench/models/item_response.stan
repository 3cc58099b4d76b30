// A two-parameter logistic item-response model.
data {
  int I;
  int P;
  array[I, P] int<lower=0, upper=1> correct;
}
parameters {
  vector[P] ability;
  vector[I] difficulty;
  vector<lower=0>[I] discrimination;
  real mean_difficulty;
  real<lower=0> sd_difficulty;
}
model {
  ability ~ std_normal();
  mean_difficulty ~ normal(0, 2);
  sd_difficulty ~ normal(0, 2);
  difficulty ~ normal(mean_difficulty, sd_difficulty);
  discrimination ~ lognormal(0, 0.4);
  for (i in 1:I)
    correct[i] ~ bernoulli_logit(discrimination[i] * (ability - difficulty[i]));
}
