// What the cases use. `which` picks the case, and every other coordinate is between -0.6 and 0.6.
functions {
#include weigh.stan
  real kind(int x) { return 1; }
  real kind(real x) { return 2 + x; }
  real kind(array[] real x) { return 3 + x[1]; }
  real kind(int x, real y) { return 4 + y; }
  real kind(real x, real y) { return 5 + y; }
  real halve(tuple(real, array[] real) x) { return x.1 / 2 + x.2[1] / 2; }
  vector same(vector x) { return x; }
  vector flip(vector x) { return x[{3, 2, 1}]; }
  tuple(vector, real) split(vector x) { return (x[2:], x[1]); }
  array[] tuple(int, vector) numbered(array[] vector x) {
    array[size(x)] tuple(int, vector[rows(x[1])]) result;
    for (i in 1:size(x)) result[i] = (i, x[i]);
    return result;
  }
  vector above(vector x, real c) {
    vector[rows(x)] kept;
    int n = 0;
    for (y in x) {
      if (y <= c) continue;
      n += 1;
      kept[n] = y;
    }
    if (n == 0) return [c]';
    return kept[:n];
  }
  real first_above(matrix x, real c) {
    for (i in 1:rows(x)) {
      int j = 0;
      while (1) {
        j += 1;
        if (j > cols(x)) break;
        if (x[i, j] > c) return i * x[i, j] + j;
      }
    }
    return c;
  }

  real fibonacci(real x, int n) { return n < 2 ? x ^ (n + 1) : fibonacci(x, n - 1) + sin(fibonacci(x, n - 2)); }
  real even(real x, int n) { return n == 0 ? x : odd(cos(x), n - 1); }
  real odd(real x, int n) { return x * even(x + 1, n - 1); }
  real shrink(real x) { return abs(x) < 0.01 ? x : x + shrink(x * x); }
  vector sorted(vector x) {
    if (rows(x) < 2) return x;
    vector[rows(x) - 1] rest = sorted(x[2:]);
    int n = 0;
    for (y in rest) n += y < x[1];
    return append_row(append_row(rest[:n], x[1]), rest[(n + 1):]);
  }
  matrix power(matrix x, int n) { return n == 0 ? identity_matrix(rows(x)) : x * power(x, n - 1); }
  tuple(real, vector) unfold(tuple(real, vector) x, int n) {
    if (n == 0) return x;
    return unfold((x.1 * x.2[1] + 1, append_row(x.1, x.2)), n - 1);
  }
  void chain_lp(vector x) {
    if (rows(x) < 2) return;
    target += normal_lpdf(x[1] | x[2], 2);
    chain_lp(x[2:]);
  }
  real scaled_lp(real x, real scale) {
    x ~ logistic(0, scale);
    return x * scale;
  }
  real positive_jacobian(real x) {
    jacobian += x;
    return exp(x);
  }

  real wait_lpdf(real y, real rate) { return exponential_lupdf(y | rate); }
  real wait_lcdf(real y, real rate) { return log1m_exp(-rate * y); }
  real wait_lccdf(real y, real rate) { return -rate * y; }
  real waits_lpdf(vector y, real rate) { return exponential_lupdf(y | rate); }
  real waits_lcdf(real y, real rate) { return log1m_exp(-rate * y); }
  real waits_lccdf(real y, real rate) { return -rate * y; }
  real either_lpdf(real y, vector rate) { return exponential_lupdf(y | sum(rate)); }
  real either_lcdf(real y, vector rate) { return exponential_lcdf(y | sum(rate)); }
  real either_lccdf(real y, vector rate) { return exponential_lccdf(y | sum(rate)); }
  real tries_lpmf(int n, real p) { return n * log1m(p) + log(p); }
  real tries_lcdf(int n, real p) { return log1m((1 - p) ^ (n + 1)); }
  real tries_lccdf(int n, real p) { return (n + 1) * log1m(p); }

  real part_lpmf(array[] int n, int start, int end, vector x, tuple(real, int) more) {
    return poisson_log_lupmf(n | x[start:end] * more.1 + more.2);
  }
  real lengths(array[] vector x, int start, int end) {
    real total = 0;
    for (i in start:end) total += i * dot_self(x[i - start + 1]);
    return total;
  }
  vector decay(real t, vector y, matrix rates, array[] int order, tuple(real, vector) input) {
    return rates * y[order] + input.2 * fibonacci(input.1 * t, 2);
  }
}
data {
  int three;
}
transformed data {
  array[3] int counts = {4, 0, 7};
  array[3] int picks = {3, 1, 2};
  array[4] int repeats = {2, 2, 3, 2};
  array[0] int none;
  array[2] tuple(int, vector[2]) table = {(2, [0.5, -1]'), (1, [3, 0.25]')};
}
parameters {
  real which;
  real a, b;
  vector[three] u, v;
  matrix[three, three] A;
  matrix[three, three - 1] B;
  array[three - 1, three] vector[three - 1] deep;
  array[three - 1] matrix[three - 1, three] stack;
  array[three - 1] tuple(real, tuple(array[three - 1] real, row_vector[three - 1])) nest;
}
transformed parameters {
  real s = 1.3 + b;
  real p = 0.5 + 0.7 * a;
  vector[three] scales = 1 + v;
  real grown = which == 0 ? positive_jacobian(a) : 0;
}
model {
#include cases.stan
}
