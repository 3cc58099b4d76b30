// Systems whose solutions are known. `which` picks the case, and every other coordinate is between -0.6 and 0.6.
functions {
#include weigh.stan
  real gamma_kernel(real x, real xc, array[] real theta, array[] real x_r, array[] int x_i) {
    return x_r[1] * exp((theta[1] - x_i[1]) * log(x) - theta[2] * x);
  }
  real bell(real x, real xc, array[] real theta, array[] real x_r, array[] int x_i) {
    return exp(-0.5 * square((x - theta[1]) / theta[2]));
  }
  real beta_kernel(real x, real xc, array[] real theta, array[] real x_r, array[] int x_i) {
    return x ^ (theta[1] - 1) * (x > 0.5 ? xc : 1 - x) ^ (theta[2] - 1);
  }
  vector kepler(vector E, real eccentricity, vector M) {
    return E - eccentricity * sin(E) - M;
  }
  vector circle(vector y, vector theta, array[] real x_r, array[] int x_i) {
    return [dot_self(y) - square(theta[1]) * x_r[1], y[2] - x_i[1] * theta[2] * y[1]]';
  }
  vector scaled_square(vector y, real unit, tuple(real, int) level) {
    return square(y) - level.2 * level.1 * square(unit);
  }
  vector saturating(vector y, real level) {
    return atan(y - level);
  }
  // The first state decays into the second, and the third is their sum.
  vector conserved(real t, vector y, vector rates, vector k) {
    return [rates[1] + k[1] * y[1], rates[2] - k[1] * y[1] + k[2] * y[2], y[3] - y[1] - y[2]]';
  }
  vector chain(real t, vector y, vector k, real forcing) {
    return [-k[1] * y[1], k[1] * y[1] - k[2] * y[2] + forcing * t]';
  }
  vector shard(vector phi, vector theta, data array[] real x_r, data array[] int x_i) {
    return rep_vector(phi[1] * theta[1] + x_r[1], x_i[1]);
  }
  vector positive_parts(vector phi, vector theta, data array[] real x_r, data array[] int x_i) {
    if (theta[1] > 0) return phi * theta[1];
    return [theta[1]]';
  }
  real decays_lpdf(vector y, vector rate) { return exponential_lpdf(y | rate); }
  real decays_lpdf(vector y, real rate) { return exponential_lpdf(y | rate); }
  real decays_lcdf(real y, vector rate) { return exponential_lcdf(y | rate); }
  real decays_lccdf(real y, vector rate) { return exponential_lccdf(y | rate); }
  real decays_lcdf(real y, real rate) { return exponential_lcdf(y | rate); }
  real decays_lccdf(real y, real rate) { return exponential_lccdf(y | rate); }
  matrix kernel(real scale, real range) {
    return gp_exp_quad_cov({0.0, 0.5, 2.0, 2.2}, scale, range);
  }
  real noisy(vector theta, data vector y, real sigma) {
    return normal_lpdf(y | theta, sigma);
  }
  real robust(vector theta, vector y, tuple(real, real) shape) {
    return student_t_lpdf(y | shape.1, theta, shape.2);
  }
  // Each observation has a location and a log scale.
  real spread(vector theta, vector y) {
    return normal_lpdf(y | theta[{1, 3}], exp(theta[{2, 4}]));
  }
  // Recursion has no second derivatives.
  real counted(vector theta, array[] int y, real shift, int n) {
    if (n == 0) return 0;
    return poisson_log_lpmf(y[n] | theta[n] + shift) + counted(theta, y, shift, n - 1);
  }
  void compound_lp(real x, int n) {
    if (n == 0) return;
    target += x + 0.5 * target();
    compound_lp(x, n - 1);
  }
}
data {
  int three;
}
transformed data {
  array[0] real no_reals;
  array[0] int no_ints;
  vector[0] none;
  vector[4] fixed = [0.3, -1.2, 2.5, 0.9]';
  array[5] int groups = {1, 4, 2, 4, 1};
  vector[2] tight = [1e-12, 1e-12]';
}
parameters {
  real which;
  real a, b, c;
}
transformed parameters {
  real p = 0.5 + 0.7 * a;
  real q = 0.4 + 0.5 * b;
  real r = 2.5 + a;
  real s = 1.3 + b;
  real t = 4 + c;
}
model {
#include cases.stan
}
