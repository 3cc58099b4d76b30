//== Bounds that cut nothing
transformed data { real zero = L * one; }
parameters {
  real<offset=one, multiplier=2> a;  //> normalised
  real<lower=0> b;  //> normalised
  real<lower=-1, upper=2> c;  //> normalised
  real<lower=a> d;  //> normalised
  real<lower=zero> e;  //> normalised
  real<lower=0> f;  //> normalised
  real<lower=-pi(), upper=pi()> g;  //> normalised
  real h;  //> normalised
  real<lower=0, upper=b> i;  //> normalised
}
model {
  a ~ normal(0, h);
  b ~ cauchy(0, 1) T[0, ];
  c ~ beta(2, 2);
  d ~ normal(0, b * sd(y)) T[a, ];
  e ~ gamma(2, 1);
  f ~ normal(20, 1);
  g ~ von_mises(0, 1);
  h ~ exponential(1);
  i ~ uniform(0, b);
}
//== Bounds that cut. The masses are 1/8, Phi(1), exp(-2), 1/5, 2 Phi(1) - 1, exp(-7), 1/2 and exp(-6.5).
parameters {
  vector<lower=0>[N] a;  //> divided out | mass is 0.125
  real<upper=1> b;  //> divided out | mass is 0.8413
  real<lower=one> c;  //> divided out | mass is 0.1353
  real<lower=0, upper=2> d;  //> divided out | mass is 0.2
  real<lower=-1, upper=1> e;  //> divided out | mass is 0.6827
  array[N] real<lower=1> f;  //> divided out | mass is 0.0009119
  real<lower=0> g;  //> divided out | mass is 0.5
  vector<lower=y>[N] h;  //> divided out | mass is 0.001503
}
model {
  real rate = 2;
  target += student_t_lpdf(a | 3, 0, 2.5);
  b ~ std_normal();
  c ~ exponential(rate);
  d ~ uniform(0, 10);
  e ~ normal(0, 1);
  for (n in 1:N) f[n] ~ exponential(s[n]);
  g ~ normal(0, 1) T[-2, 2];
  h ~ exponential(1);
}
//== Cuts that depend on other parameters
parameters {
  real mu;  //> measured | together
  real<lower=0> tau;  //> measured | together
  vector<lower=0>[2] half;  //> divided out | mass is 0.25
  real<lower=0> part;  //> measured | depends on other parameters | mass is 0.5
}
model {
  mu ~ normal(0, 1);
  tau ~ exponential(1);
  half ~ normal(0, tau);
  part ~ normal(mu, tau);
}
//== Corrections, as brms writes them and in other ways
parameters {
  real<lower=0> sigma;  //> normalised | corrected
  vector<lower=0>[2] sd_1;  //> normalised
  real<lower=-1, upper=2> r;  //> normalised
  real<lower=0> t;  //> normalised
  array[1] vector[N] z;  //> normalised
  vector<lower=0>[N] w;  //> normalised | corrected
  vector<lower=0>[N] v;  //> normalised | corrected
}
transformed parameters {
  real lprior = 0;
  lprior += student_t_lpdf(sigma | 3, 0, 2.5) - 1 * student_t_lccdf(0 | 3, 0, 2.5);
  lprior += student_t_lpdf(sd_1 | 3, 0, 2.5) - 2 * student_t_lccdf(0 | 3, 0, 2.5);
  lprior += normal_lpdf(r | 0, 1) - 1 * log_diff_exp(normal_lcdf(2 | 0, 1), normal_lcdf(-1 | 0, 1));
  for (n in 1:N) lprior = lprior + normal_lpdf(v[n] | r * s[n], t) - normal_lccdf(0 | r * s[n], t);
}
model {
  if (on) target += normal_lpdf(y | z[1] * sd_1[1], sigma) - 0.5 * N * log(one + 1);
  target += lprior;
  target += std_normal_lpdf(z[1]);
  target += cauchy_lpdf(t | 0, 1) + log(2);
  target += normal_lpdf(w | r, sigma) - rows(w) * normal_lccdf(0 | r, sigma);
}
//== One correction for two priors
parameters {
  real<lower=0> a;  //> normalised
  real<lower=0> b;  //> normalised
}
model {
  a ~ normal(0, 1);
  b ~ cauchy(0, 1);
  target += log(4);
}
//== Corrections by the wrong amount
parameters {
  vector<lower=0>[N] a;  //> divided out | mass is 0.25
  real<lower=0> b;  //> divided out | mass is 2
}
model {
  target += normal_lpdf(a | 0, 1) - normal_lccdf(0 | 0, 1);
  b ~ cauchy(0, 1) T[0, ];
  target += -cauchy_lccdf(0 | 0, 1);
}
//== A constant that may or may not be meant as the correction
parameters { real<lower=0> a; }  //> refused | mass of 0.5 | a factor of 1.994
model { a ~ normal(0, 1); target += 0.69; }
//--
parameters { real a; }
model { a ~ normal(0, 1); }
//== The likelihood's own constants and truncation hide nothing
parameters {
  real<lower=0> a;  //> divided out | mass is 0.5
  real mu;  //> normalised
}
model {
  a ~ normal(0, 1);
  mu ~ normal(0, 1);
  log(y) ~ normal(mu, a);
  target += -sum(log(y)) - N * normal_lccdf(-5 | mu, a) + normal_lcdf(one | mu, 2);
}
//== A correction in another spelling
parameters {
  real mu;  //> measured
  real<lower=0> a;  //> measured
}
model { mu ~ normal(0, 1); a ~ normal(mu, 1); target += -log(Phi(mu)); }
//== A correction for as many elements as there are observations
parameters {
  real mu;  //> normalised
  vector<lower=0>[N] u;  //> normalised | corrected
}
model { mu ~ normal(0, 1); u ~ normal(mu, 1); target += -N * normal_lccdf(0 | mu, 1); y ~ normal(u, 1); }
