// The radial velocity of a star with one planet of known period. Kepler's equation gives its place in the orbit.
functions {
  vector kepler(vector anomaly, real eccentricity, real mean_anomaly) {
    return anomaly - eccentricity * sin(anomaly) - mean_anomaly;
  }
}
data {
  int N;
  vector[N] phase, velocity;
}
parameters {
  real<lower=0, upper=0.9> eccentricity;
  real lag, along, across;
  real<lower=0> sigma;
}
model {
  eccentricity ~ uniform(0, 0.9);
  lag ~ normal(0, 0.5);
  along ~ normal(0, 5);
  across ~ normal(0, 5);
  sigma ~ lognormal(0, 1);
  for (n in 1:N) {
    real anomaly = solve_newton(kepler, [phase[n]]', eccentricity, phase[n] - lag)[1];
    real root = sqrt(1 - square(eccentricity));
    velocity[n] ~ normal((along * root * cos(anomaly) - across * sin(anomaly)) * root
                         / (1 - eccentricity * cos(anomaly)), sigma);
  }
}
