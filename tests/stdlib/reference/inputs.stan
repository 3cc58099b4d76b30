// The arguments of the cases. `which` picks the case, and every other coordinate is between -0.6 and 0.6.
functions {
#include weigh.stan
  vector spring(real t, vector y, real damping, vector force) {
    return [y[2], -y[1] - damping * y[2] + force[1] * sin(t) + force[2]]';
  }
}
data {
  int three;
}
transformed data {
  array[3] int flags = {1, 0, 1};
  array[3] int counts = {4, 0, 7};
  array[3] int trials = {9, 3, 7};
  array[3] int picks = {3, 1, 2};
  vector[4] fixed = [0.3, -1.2, 2.5, 0.9]';
}
parameters {
  real which;
  real a, b, c;
  vector[three] u, v;
  vector[three + 5] long_u;
  matrix[three, three] A;
  matrix[three, three - 1] B;
  matrix[three + 5, three + 5] long_A;
}
transformed parameters {
  real p = 0.5 + 0.7 * a;
  real q = 0.4 + 0.5 * b;
  real r = 2.5 + a;
  real s = 1.3 + b;
  real t = 4 + c;
  row_vector[three] w = v';
  vector[three] scales = 1 + v;
  vector[three] theta = [0.3 + 0.2 * a, 0.3 + 0.2 * b, 0.4 - 0.2 * (a + b)]';
  vector[three] cuts = [a - 1.5, b, c + 1.5]';
  matrix[three, three] S = A + A' + 4 * identity_matrix(3);
  matrix[three, three] L = [[s, 0, 0], [a, r, 0], [b, c, p]];
  matrix[three + 5, three + 5] long_S = long_A + long_A' + 10 * identity_matrix(8);
}
model {
#include cases.stan
}
