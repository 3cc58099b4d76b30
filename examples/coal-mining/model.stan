// A Poisson process whose rate changes K times.
data {
  int<lower=0> N;
  real<lower=0> span;
  vector<lower=0, upper=span>[N] day;  // ascending
  int<lower=0> K;                      // the sampler supplies it
}
parameters {
  simplex[K + 1] share;                // of the span, for each period
  vector<lower=0>[K + 1] rate;         // per day
}
transformed parameters {
  vector[K] change_day = span * cumulative_sum(share[1:K]);
}
model {
  share ~ dirichlet(rep_vector(2, K + 1));
  rate ~ gamma(1, 200);

  array[K + 1] int events = rep_array(0, K + 1);
  int period = 1;
  for (n in 1:N) {
    while (period <= K && day[n] > change_day[period]) period += 1;
    events[period] += 1;
  }
  target += dot_product(to_vector(events), log(rate)) - span * dot_product(share, rate);
}
