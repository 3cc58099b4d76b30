// Covariance and correlation matrices and their Cholesky factors. `y` is unconstrained.

@internal void check_coordinates(vector y, int count) {
  check_same_size("the size of the vector", rows(y), "the number of free elements", count);
}

@internal void validate_cholesky_factor_cov(string name, matrix L) {
  require_shape(rows(L) >= cols(L), name, " has more columns (", cols(L), ") than rows (", rows(L), ")");
  check_lower_triangular(name, L);
  check_positive_diagonal(name, L);
}

// How many elements of a lower triangle with n columns come before row i.
@internal int elements_before_row(int i, int n) {
  int sloped = min(i - 1, n);
  return (sloped * (sloped + 1)) %/% 2 + (i - 1 - sloped) * n;
}

// The rows in turn, with the diagonal on the log scale.
@over_arrays matrix cholesky_factor_cov_constrain(vector y, int m, int n) {
  require_shape(m >= n && n >= 0, "a Cholesky factor cannot be ", m, " by ", n);
  check_coordinates(y, elements_before_row(m + 1, n));
  matrix[m, n] L = rep_matrix(0.0, m, n);
  for (i in 1:m) {
    int before = elements_before_row(i, n);
    for (j in 1:min(i - 1, n)) L[i, j] = y[before + j];
    if (i <= n) L[i, i] = exp(y[before + i]);
  }
  return L;
}

@over_arrays matrix cholesky_factor_cov_jacobian(vector y, int m, int n) {
  matrix[m, n] L = cholesky_factor_cov_constrain(y, m, n);
  for (i in 1:n) jacobian += y[(i * (i + 1)) %/% 2];
  return L;
}

@over_arrays vector cholesky_factor_cov_unconstrain(matrix L) {
  validate_cholesky_factor_cov("the matrix", L);
  vector[elements_before_row(rows(L) + 1, cols(L))] y;
  for (i in 1:rows(L)) {
    for (j in 1:min(i, cols(L))) y[elements_before_row(i, cols(L)) + j] = i == j ? log(L[i, j]) : L[i, j];
  }
  return y;
}

// Covariance matrices

@internal @native void dense_is_positive_definite(vector answer, matrix A);

@internal void validate_cov_matrix(string name, matrix A) {
  check_symmetric(name, A);
  vector[1] answer;
  dense_is_positive_definite(answer, A);
  require(answer[1] == 1, name, " is not positive definite");
}

@over_arrays matrix cov_matrix_constrain(vector y, int n) {
  return tcrossprod(cholesky_factor_cov_constrain(y, n, n));
}

@over_arrays matrix cov_matrix_jacobian(vector y, int n) {
  matrix[n, n] A = cov_matrix_constrain(y, n);
  for (i in 1:n) jacobian += log2() + (n - i + 2) * y[(i * (i + 1)) %/% 2];
  return A;
}

@over_arrays vector cov_matrix_unconstrain(matrix A) {
  return cholesky_factor_cov_unconstrain(cholesky_decompose(A));
}

// Correlations. Each tanh(y) is a partial correlation (Lewandowski, Kurowicka and Joe 2009). A Cholesky factor
// takes them by rows and a correlation matrix by columns.

@internal int pair_position(int i, int j, int n, int is_by_row) {
  return is_by_row ? ((i - 1) * (i - 2)) %/% 2 + j : ((j - 1) * (2 * n - j)) %/% 2 + i - j;
}

// What is left of a row's length is a product of hyperbolic secants, which unlike 1 - tanh^2 never cancels.
@internal matrix correlation_factor(vector y, int n, int is_by_row) {
  check_size(n);
  check_coordinates(y, (n * (n - 1)) %/% 2);
  vector[rows(y)] correlations = tanh(y);
  vector[rows(y)] secants = sech(y);
  matrix[n, n] L = rep_matrix(0.0, n, n);
  for (i in 1:n) {
    real left = 1;
    for (j in 1:(i - 1)) {
      int k = pair_position(i, j, n, is_by_row);
      L[i, j] = left * correlations[k];
      left *= secants[k];
    }
    L[i, i] = left;
  }
  return L;
}

@internal real correlation_log_jacobian(vector y, int n, int is_by_row) {
  vector[rows(y)] log_secants = log_sech(y);
  real total = 0;
  for (i in 2:n) {
    for (j in 1:(i - 1)) total += ((is_by_row ? i : n) - j + 1) * log_secants[pair_position(i, j, n, is_by_row)];
  }
  return total;
}

@internal vector correlation_coordinates(matrix L, int is_by_row) {
  int n = rows(L);
  vector[(n * (n - 1)) %/% 2] y;
  for (i in 2:n) {
    real left = L[i, i];
    for (j in countdown(i - 1)) {
      y[pair_position(i, j, n, is_by_row)] = asinh(L[i, j] / left);
      left = hypot(left, L[i, j]);
    }
  }
  return y;
}

@internal void validate_cholesky_factor_corr(string name, matrix L) {
  check_square(name, L);
  validate_cholesky_factor_cov(name, L);
  for (i in 1:rows(L)) {
    real squares = dot_self(L[i]);
    require(abs(squares - 1) <= constraint_tolerance(),
            "the squares in row ", i, " of ", name, " sum to ", squares, ", not 1");
  }
}

@over_arrays matrix cholesky_factor_corr_constrain(vector y, int n) { return correlation_factor(y, n, 1); }

@over_arrays matrix cholesky_factor_corr_jacobian(vector y, int n) {
  matrix[n, n] L = cholesky_factor_corr_constrain(y, n);
  jacobian += correlation_log_jacobian(y, n, 1);
  return L;
}

@over_arrays vector cholesky_factor_corr_unconstrain(matrix L) {
  validate_cholesky_factor_corr("the matrix", L);
  return correlation_coordinates(L, 1);
}

@internal void check_unit_diagonal(string name, matrix A) {
  for (i in 1:min(rows(A), cols(A))) {
    require(abs(A[i, i] - 1) <= constraint_tolerance(),
            name, " is not a correlation matrix: element [", i, ", ", i, "] is ", A[i, i]);
  }
}

@internal void validate_corr_matrix(string name, matrix A) {
  check_unit_diagonal(name, A);
  validate_cov_matrix(name, A);
}

@over_arrays matrix corr_matrix_constrain(vector y, int n) { return tcrossprod(correlation_factor(y, n, 0)); }

@over_arrays matrix corr_matrix_jacobian(vector y, int n) {
  matrix[n, n] A = corr_matrix_constrain(y, n);
  jacobian += correlation_log_jacobian(y, n, 0);
  return A;
}

@over_arrays vector corr_matrix_unconstrain(matrix A) {
  check_unit_diagonal("the matrix", A);
  return correlation_coordinates(cholesky_decompose(A), 0);
}
