//== The same improper priors in every model
parameters {
  real mu;  //> cancels | no prior
  real<lower=0> sigma;  //> cancels | infinite
  real<lower=0> tau;  //> divided out | mass is 0.5
}
model { target += -log(sigma); tau ~ normal(0, 1); y ~ normal(mu, sigma + tau); }
//--
parameters {
  real intercept;  //> cancels
  real<lower=0> sigma;  //> cancels
  real<lower=0> tau;  //> divided out
  real slope;  //> normalised
}
model { target += -log(sigma); tau ~ cauchy(0, 5); slope ~ normal(0, 1); y ~ normal(intercept + slope * s, sigma + tau); }
//== A flat prior in one model alone
parameters { real mu; }
model { y ~ normal(mu, 1); }
//--
parameters {
  real mu;
  real b;  //> refused | against 'model1' | b ~ normal | class = b
}
model { y ~ normal(mu + b * s, 1); }
//== A flat mean is not a flat log mean
parameters { real mu; }
model { y ~ normal(mu, 1); }
//--
parameters { real mu; }  //> refused | does not mean the same
model { y ~ normal(exp(mu), 1); }
//== A flat slope on other data | one=1
parameters { real b; }
model { y ~ normal(b * one * s, 1); }
//-- | one=2
parameters { real b; }  //> refused | does not mean the same
model { y ~ normal(b * one * s, 1); }
//== The same kernel with different data of its own | one=1
parameters { real a; }  //> measured | mass is 1.772
model { target += -one * a^2; y ~ normal(a, 1); }
//-- | one=2
parameters { real a; }  //> measured | mass is 1.253
model { target += -one * a^2; y ~ normal(a, 1); }
//== A term that could be prior or likelihood, in one model alone
parameters { real a; }
model { a ~ normal(0, 1); }
//--
parameters { real a; }  //> refused | could be prior or likelihood | --as-written
model { a ~ normal(0, 1); target += -a^2; }
//== A bound from the observations, beyond which the likelihood is zero
parameters { real<lower=max(y)> top; }  //> refused | T[max(y), ]
model { top ~ exponential(0.1); y ~ uniform(0, top); }
//--
parameters { real<lower=0> top; }
model { top ~ exponential(0.1); y ~ exponential(top); }
//== A censored observation is likelihood
parameters {
  real mu;  //> normalised
  real<lower=5> hidden;  //> normalised | censored
}
model { mu ~ normal(0, 1); y ~ normal(mu, 1); hidden ~ normal(mu, 1); }
//--
parameters { real mu; }
model { mu ~ normal(0, 1); y ~ normal(mu, 1); target += normal_lccdf(5 | mu, 1); }
//== A switch in the data | on=0
parameters { array[on] real<lower=0> a; }  //> normalised
model { a ~ normal(0, 1); }
//-- | on=1
parameters { array[on] real<lower=0> a; }  //> divided out | mass is 0.5
model { a ~ normal(0, 1); }
//== Masses that change with K | count
parameters {
  ordered[K] mu;  //> divided out | mass is 0.1667
  vector<lower=0>[K] sd;  //> divided out | mass is 0.125
}
model { mu ~ normal(0, 1); sd ~ normal(0, 1); target += -N * log(2); }
//== The same, corrected | count
parameters {
  ordered[K] mu;  //> normalised | corrected
  vector<lower=0>[K] sd;  //> normalised
  simplex[K] weight;  //> normalised
}
model { mu ~ normal(0, 1); sd ~ normal(0, 1); target += lgamma(K + 1) + K * log(2) + lgamma(K); }
//== Flat coefficients | subset
parameters {
  real alpha;
  vector[K] beta;  //> refused | K=1
}
//== Priors by candidate | subset
parameters {
  vector[K] a;  //> normalised
  vector[K] b;  //> normalised
  vector<lower=0>[K] c;  //> divided out
}
model {
  a ~ normal(0, s[active]);
  if (K > 0) b ~ normal(0, 1);
  c ~ normal(y[active], 1);
}
