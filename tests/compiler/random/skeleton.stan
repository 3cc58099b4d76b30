// The frame of every random program. A line that ends in a name is kept only if that name is used.
functions {
  real guarded(real x) { if (x > 0.31) return log(x); return x < -0.23 ? sqrt(-x) : x; }  // guarded
  real halved(real x) { real y = x; while (abs(y) > 0.2137) y *= 0.5; return y; }  // halved
  real nested(real x, int n) { return n == 0 ? x : sin(nested(x, n - 1)) * cos(x); }  // nested
  real first_above(vector x, real c) { for (e in x) if (e > c) return e; return 0; }  // first_above
  vector smoothed(vector x, real c) { vector[rows(x)] y = x; for (i in 2:rows(x)) y[i] += c * (y[i - 1] - y[i]); return y; }  // smoothed
}
data {
  int N, J, C, K, E;
  array[K] int<lower=1, upper=C> active;
  matrix[N, C] X;  // X
  vector[N] x;  // x
  vector[N] y;  // y
  vector<lower=0>[N] w;  // w
  array[N] int<lower=1, upper=J> g;  // g
  array[N] int h;  // h
  array[N] int shuffle;  // shuffle
  array[N] int<lower=0, upper=1> z;  // z
  array[N] int counts;  // counts
  array[N] int trials;  // trials
}
transformed data {
  vector[N] far = 10000 + y;  // far
  vector[N] huge = 1e200 * y;  // huge
  vector[N] tiny = 1e-200 * y;  // tiny
  vector[N] late = 1e13 + y;  // late
  vector[N] tied = sort_asc(floor(3 * w) / 10);  // tied
  vector[N] zeros = 0 * y;  // zeros
  array[N] vector[C] rows_of_X; for (n in 1:N) rows_of_X[n] = X[n]';  // rows_of_X
}
parameters {
  real a;
  real b;  // b
  real<lower=0> s;  // s
  vector[N] vN;  // vN
  vector[J] vJ;  // vJ
  vector[K] vK;  // vK
  vector[C] vC;  // vC
  vector[E] vE;  // vE
  vector<lower=0>[J] tau;  // tau
  matrix[J, C] M;  // M
  simplex[C] weights;  // weights
  cholesky_factor_corr[C] L;  // L
}
OPEN
  real r = `initial_real`;  // r
  real t = `initial_real`;  // t
  vector[N] pN = `initial N`;  // pN
  vector[N] qN = `initial N`;  // qN
  vector[J] pJ = `initial J`;  // pJ
  vector[J] qJ = `initial J`;  // qJ
  vector[C] pC = `initial C`;  // pC
  vector[C] qC = `initial C`;  // qC
  vector[K] pK = `initial K`;  // pK
  vector[K] qK = `initial K`;  // qK
  vector[E] pE = `initial E`;  // pE
  vector[E] qE = `initial E`;  // qE
  matrix[J, C] W = M;  // W
STATEMENTS
  target += sin(r);  // r
  target += cos(t);  // t
  target += dot_product(pN, y);  // pN
  target += sin(qN);  // qN
  target += -dot_self(pJ);  // pJ
  for (j in 1:J) target += qJ[j] / j;  // qJ
  target += sin(pC);  // pC
  target += cos(pK);  // pK
  target += sin(W);  // W
}
