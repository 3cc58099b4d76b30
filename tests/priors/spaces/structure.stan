//== Priors in pieces, and series
parameters {
  vector[N] a;  //> normalised
  vector[N] b;  //> normalised
  vector[N] c;  //> normalised
  vector[N] d;  //> normalised
  real e;  //> normalised
  real<lower=0> precision;  //> normalised
}
transformed parameters { real<lower=0> sigma = inv_sqrt(precision); }
model {
  a[active] ~ normal(0, 1);
  a[2] ~ cauchy(0, 1);
  b[1] ~ normal(0, 1);
  for (n in 2:N) b[n] ~ normal(e * b[n - 1], sigma);
  c[1] ~ normal(0, 1);
  c[2:] ~ normal(e + 0.5 * c[:(N - 1)], sigma);
  for (n in 1:N) if (count[n] > 0) d[n] ~ normal(0, 1); else d[n] ~ logistic(0, 1);
  if (on) e ~ normal(0, 1);
  precision ~ gamma(1, 1);
}
//== Elements that a prior misses
parameters {
  vector[N] a;  //> cancels | no prior | 1 of its elements
  real b;  //> cancels | no prior
}
model {
  a[2:N] ~ normal(0, 1);
  if (!on) b ~ normal(0, 1);
}
//== Products of densities that are not a joint density
parameters {
  real twice;  //> measured | more than one prior | mass is 0.2197
  real looped;  //> measured | mass is 0.09189
  real broadcast;  //> measured | once for each element
  real hen;  //> cancels | depend on each other
  real egg;  //> cancels
  vector[N] centred;  //> cancels | infinite
  vector[N] shifted;  //> cancels | its own elements
  real weighted;  //> cancels | mass is 0.2821 | prior or likelihood
  real scale;  //> measured
  real scaled;  //> normalised
}
model {
  twice ~ normal(0, 1);
  twice ~ normal(1, 1);
  for (n in 1:N) looped ~ normal(0, 1);
  broadcast ~ normal(y, 1);
  hen ~ normal(egg, 1);
  egg ~ normal(hen, 1);
  centred ~ normal(mean(centred), 1);
  shifted[1] ~ normal(0, 1);
  shifted[2:N] ~ normal(sum(shifted[1:(N - 1)]), 1);
  target += 2 * normal_lpdf(weighted | 0, 1);
  scale ~ normal(0, 1);
  scaled ~ normal(0, scale);
}
//== What may be a prior is never taken for none
functions {
  real own_lpdf(real x) { return -x^2; }
  void prior_lp(real x) { x ~ normal(0, 1); }
  real checked(real x) { if (x < 0) reject("negative"); return x; }
}
parameters {
  real<lower=0> logged;  //> measured | mass is 1.649
  real by_hand;  //> measured | mass is 2
  real custom;  //> measured | mass is 1.772
  real hidden;  //> normalised
  real mirrored;  //> measured
  real mixed;  //> measured
  vector[2] each;  //> measured
  real rejected;  //> measured | mass is 0.8413
  real confined;  //> measured | mass is 0.8413
  real guarded;  //> measured | mass is 0.25
  real unbounded;  //> measured | together
  real stepped;  //> cancels | infinite
  real stored;  //> cancels
}
transformed parameters { real<upper=1> limit = confined; }
model {
  vector[2] terms;
  log(logged) ~ normal(0, 1);
  target += -one * abs(by_hand);
  custom ~ own();
  prior_lp(hidden);
  0 ~ normal(mirrored, 1);
  target += log_mix(0.5, normal_lpdf(mixed | 0, 1), normal_lpdf(mixed | 0, 9));
  for (element in each) element ~ normal(0, 1);
  rejected ~ normal(0, 1);
  if (rejected > 1) reject("large");
  confined ~ normal(0, 1);
  guarded ~ normal(0, 1);
  unbounded ~ normal(0, 1);
  y ~ normal(checked(guarded), unbounded);
  if (stepped > 0) target += -1;
  terms[1] = normal_lpdf(y | stored, 1);
  terms[2] = -stored^2;
  target += terms;
}
//== Likelihoods in their many forms leave a missing prior provable
functions {
  real own_lpdf(vector y, real x) { return -dot_self(y - x); }
  real part_lpmf(array[] int n, int start, int end, real x) { return poisson_log_lpmf(n | x); }
}
parameters {
  real a;  //> cancels | no prior
  real b;  //> cancels | no prior
  simplex[3] weight;  //> divided out | mass is 0.5
  vector[3] mu;  //> cancels | no prior
  real change;  //> cancels | no prior
}
model {
  y ~ own(a);
  target += reduce_sum(part_lupmf, count, 1, b);
  for (n in 1:N) {
    vector[3] term = log(weight);
    for (k in 1:3) term[k] += normal_lpdf(y[n] | mu[k], 1);
    target += log_sum_exp(term);
    if (n < change) s[n] ~ normal(0, 1); else s[n] ~ normal(1, 1);
  }
}
//== A variable that changes between a prior and its correction
parameters {
  real mu;  //> cancels | mass is 0.58
  real<lower=0> a;  //> cancels
}
model {
  vector[1] centre = [mu]';
  mu ~ normal(0, 1);
  a ~ normal(centre[1], 1);
  centre[1] += 1;
  target += -normal_lccdf(0 | centre[1], 1);
}
//== An order among three keeps a sixth
parameters { vector[3] a; }  //> measured | 'reject' | mass is 0.16
model { a ~ cauchy(0, 1); if (a[1] > a[2] || a[2] > a[3]) reject("order"); }

//== A Gaussian field has a formula: the determinant of its precision is 4^2 / 0.01^2
parameters { vector[4] phi; } //> measured | 0.0987
model { target += -0.5 * dot_self(phi[2:4] - phi[1:3]); target += -0.5 * square(sum(phi) / 0.01); y ~ normal(phi[1], 1); }

//== A pair of parameters that is filled into one variate
parameters {
  vector[20] a; //> measured
  vector[20] b;
  real<lower=0> tau;
}
transformed parameters { array[20] vector[2] pairs; for (i in 1:20) pairs[i] = [a[i], b[i]]'; }
model { pairs ~ multi_normal([0, 0]', tau^2 * [[1, 0.5], [0.5, 1]]); tau ~ exponential(0.1); }

//== A constraint that cuts a prior far from the origin
parameters { real<lower=0> size; } //> measured | 0.5
transformed parameters { real<upper=1e6> capped = size; }
model { size ~ lognormal(log(1e6), 0.1); }
