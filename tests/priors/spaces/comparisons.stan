//== The same faults in every model
parameters {
  real mu;  //> cancelling | infinite
  real<lower=0> sigma;  //> cancelling
  real<lower=0> tau;  //> cancelling | mass is 0.5
}
model { target += -log(sigma); tau ~ normal(0, 1); y ~ normal(mu, sigma + tau); }
//--
parameters {
  real mu;  //> cancelling
  real<lower=0> sigma;  //> cancelling
  real<lower=0> tau;  //> cancelling
  real slope;  //> normalised
}
model { target += -log(sigma); tau ~ cauchy(0, 5); slope ~ normal(0, 1); y ~ normal(mu + slope * s, sigma + tau); }
//== Equal masses under different names
parameters { real<lower=0> a; }  //> cancelling | same total mass
model { a ~ normal(0, 1); }
//--
parameters { simplex[3] b; }  //> cancelling
//== Only the fault that does not cancel is refused, also beside a shared one that is not understood
parameters {
  real<lower=0> sigma;  //> cancelling
  real<lower=0> tau;  //> cancelling
}
model { target += -log(sigma); tau ~ normal(0, 1); }
//--
parameters {
  real<lower=0> sigma;  //> cancelling
  real<lower=0> tau;  //> cancelling
  real<lower=0> extra;  //> refused | against 'model1'
}
model { target += -log(sigma); tau ~ normal(0, 1); extra ~ normal(0, 1); }
//== A prior that is not understood may lack the same mass
parameters { real<lower=0> a; }  //> not decidable | mass is 0.5
model { a ~ normal(0, 1); }
//--
parameters { real<lower=0> b; }  //> not decidable
model { target += -0.5 * b^2; }
//== Flat priors under different names may or may not be the same measure
parameters { real a; }  //> not decidable | infinite
//--
parameters { real b; }  //> not decidable | infinite
//== The same text with different data of its own | one=1
parameters { real a; }  //> not decidable
model { target += -one * a^2; }
//-- | one=2
parameters { real a; }  //> not decidable
model { target += -one * a^2; }
//== The same text with different transformed data
transformed data { real c = 1; }
parameters { real a; }  //> not decidable
model { target += -c * a^2; }
//--
transformed data { real c = 2; }
parameters { real a; }  //> not decidable
model { target += -c * a^2; }
//== A switch in the data | on=0
parameters { array[on] real<lower=0> a; }  //> normalised
model { a ~ normal(0, 1); }
//-- | on=1
parameters { array[on] real<lower=0> a; }  //> refused
model { a ~ normal(0, 1); }
//== Masses that change with K | count
parameters {
  ordered[K] mu;  //> refused | mass is 0.5 for K=2 | lgamma(K + 1)
  vector<lower=0>[K] sd;  //> refused | T[0, ]
  real<lower=0> tau;  //> cancelling
}
model { mu ~ normal(0, tau); sd ~ normal(0, 1); tau ~ normal(0, 1); target += -N * log(2); }
//== The same, corrected | count
parameters {
  ordered[K] mu;  //> normalised | corrected
  vector<lower=0>[K] sd;  //> normalised
  simplex[K] weight;  //> normalised
}
model { mu ~ normal(0, 1); sd ~ normal(0, 1); target += lgamma(K + 1) + K * log(2) + lgamma(K); }
//== Flat coefficients | subset
parameters {
  real alpha;  //> cancelling
  vector[K] beta;  //> refused | infinite for K=1
}
//== Priors by candidate | subset
parameters {
  vector[K] a;  //> normalised
  vector[K] b;  //> normalised
  vector<lower=0>[K] c;  //> not decidable | which candidates
}
model {
  a ~ normal(0, s[active]);
  if (K > 0) b ~ normal(0, 1);
  c ~ normal(100 + y[active], 1);
}
