// The Gaussian dynamic linear model: y[:, t] is normal about F' x[t] with covariance V, and x[t] about G x[t - 1]
// with covariance W. The state before the first time has mean m0 and covariance C0.

// A shift that is small beside the diagonal makes a semidefinite matrix definite.
@internal void check_semidefinite(string name, matrix A) {
  check_finite(name, A);
  check_symmetric(name, A);
  vector[1] verdict;
  dense_is_positive_definite(verdict, add_diag(A, constraint_tolerance() * abs(diagonal(A)) + 1e-300));
  require(verdict[1] != 0, name, " is not positive semidefinite");
}

@internal void check_state_space(matrix y, matrix F, matrix G, int observed, matrix W, vector m0, matrix C0) {
  check_square("the transition matrix", G);
  check_same_size("the rows of the design matrix", rows(F), "the number of states", rows(G));
  check_same_size("the columns of the design matrix", cols(F), "the rows of the variate", rows(y));
  check_same_size("the size of the observations' covariance", observed, "the rows of the variate", rows(y));
  check_same_size("the size of the states' covariance", rows(W), "the number of states", rows(G));
  check_same_size("the size of the initial mean", rows(m0), "the number of states", rows(G));
  check_same_size("the size of the initial covariance", rows(C0), "the number of states", rows(G));
  check_finite("the variate", y);
  check_finite("the design matrix", F);
  check_finite("the transition matrix", G);
  check_finite("the initial mean", m0);
  check_semidefinite("the states' covariance", W);
  check_semidefinite("the initial covariance", C0);
}

@internal matrix symmetric_part(matrix A) { return 0.5 * (A + A'); }

// Kalman's filter.
@support(matrix) @arguments(real, real, constrained, constrained, real, constrained)
real gaussian_dlm_obs_lpdf(matrix y, matrix F, matrix G, matrix V, matrix W, vector m0, matrix C0) {
  check_state_space(y, F, G, rows(V), W, m0, C0);
  check_semidefinite("the observations' covariance", V);
  int n = rows(G);
  int r = rows(y);
  vector[n] m = m0;
  matrix[n, n] C = C0;
  real total = -num_elements(y) * log_root_two_pi();
  for (t in 1:cols(y)) {
    vector[n] a = G * m;
    matrix[n, n] R = symmetric_part(G * C * G') + W;
    matrix[r, n] shared = F' * R;
    matrix[r, r] L = invertible_cholesky_of("the forecast's covariance", symmetric_part(shared * F + V));
    matrix[r, n] gain = mdivide_left_tri_low(L, shared);
    vector[r] z = mdivide_left_tri_low(L, y[:, t] - F' * a);
    m = a + gain' * z;
    C = R - crossprod(gain);
    total -= 0.5 * dot_self(z) + log_diagonal_sum(L);
  }
  return total;
}

// Independent errors let the filter take one observation at a time.
@support(matrix) @arguments(real, real, positive, constrained, real, constrained)
real gaussian_dlm_obs_lpdf(matrix y, matrix F, matrix G, vector V, matrix W, vector m0, matrix C0) {
  check_state_space(y, F, G, rows(V), W, m0, C0);
  for (variance in V) check_variability("an observation's variance", variance);
  int n = rows(G);
  vector[n] m = m0;
  matrix[n, n] C = C0;
  real total = -num_elements(y) * log_root_two_pi();
  for (t in 1:cols(y)) {
    m = G * m;
    C = symmetric_part(G * C * G') + W;
    for (j in 1:rows(y)) {
      vector[n] shared = C * F[:, j];
      real forecast_variance = inner_product(F[:, j], shared) + V[j];
      check_positive("the forecast's variance", forecast_variance);
      real error = y[j, t] - inner_product(F[:, j], m);
      m += shared * (error / forecast_variance);
      C -= shared * shared' / forecast_variance;
      total -= 0.5 * (log(forecast_variance) + square(error) / forecast_variance);
    }
  }
  return total;
}
