// Solutions of linear systems, inverses and determinants.

@internal void check_solvable(matrix A, int n) {
  check_square("the matrix to invert", A);
  check_same_size("the size of the matrix to invert", rows(A), "that of the other argument", n);
}

// Triangular systems. Only the lower triangle is read.

@internal @for(C in vector, matrix) @native void dense_solve_lower(C X, matrix L, C B);
@internal @for(C in vector, matrix) @native void dense_solve_lower_transposed(C X, matrix L, C B);

// A small system stays in the language, so that a loop over many of them can be vectorised.
vector mdivide_left_tri_low(matrix L, vector b) {
  check_solvable(L, rows(b));
  vector[rows(b)] x;
  if (rows(b) <= 6) {
    for (i in 1:rows(b)) {
      real rest = b[i];
      for (j in 1:(i - 1)) rest -= L[i, j] * x[j];
      x[i] = rest / L[i, i];
    }
  } else {
    dense_solve_lower(x, L, b);
  }
  return x;
}

matrix mdivide_left_tri_low(matrix L, matrix B) {
  check_solvable(L, rows(B));
  matrix[rows(B), cols(B)] X;
  dense_solve_lower(X, L, B);
  return X;
}

// L' \ B
@internal matrix solve_transposed(matrix L, matrix B) {
  check_solvable(L, rows(B));
  matrix[rows(B), cols(B)] X;
  dense_solve_lower_transposed(X, L, B);
  return X;
}

matrix mdivide_right_tri_low(matrix B, matrix L) { return solve_transposed(L, B')'; }
row_vector mdivide_right_tri_low(row_vector b, matrix L) { return mdivide_right_tri_low(to_matrix(b), L)[1]; }

// Positive definite systems

@internal @native void dense_cholesky(matrix L, matrix A);

@internal matrix cholesky_of(string name, matrix A) {
  check_symmetric(name, A);
  matrix[rows(A), rows(A)] L;
  dense_cholesky(L, A);
  return L;
}

// For what divides by the factor, as a density does: a pivot that is only rounding error counts as zero.
@internal @native void dense_invertible_cholesky(matrix L, matrix A);

@internal matrix invertible_cholesky_of(string name, matrix A) {
  check_symmetric(name, A);
  matrix[rows(A), rows(A)] L;
  dense_invertible_cholesky(L, A);
  return L;
}

matrix cholesky_decompose(matrix A) { return cholesky_of("the matrix", A); }

matrix mdivide_left_spd(matrix A, matrix B) {
  matrix[rows(A), rows(A)] L = invertible_cholesky_of("the matrix", A);
  return solve_transposed(L, mdivide_left_tri_low(L, B));
}

vector mdivide_left_spd(matrix A, vector b) { return mdivide_left_spd(A, to_matrix(b))[:, 1]; }
@for(C in row_vector, matrix) C mdivide_right_spd(C B, matrix A) { return mdivide_left_spd(A, B')'; }

matrix chol2inv(matrix L) {
  check_lower_triangular("the Cholesky factor", L);
  return crossprod(mdivide_left_tri_low(L, identity_matrix(rows(L))));
}

matrix inverse_spd(matrix A) { return chol2inv(invertible_cholesky_of("the matrix", A)); }

@internal real log_diagonal_sum(matrix L) { return sum(log(diagonal(L))); }
real log_determinant_spd(matrix A) { return 2 * log_diagonal_sum(invertible_cholesky_of("the matrix", A)); }

// General systems. `factors` keeps the LU factors for the reverse sweep, with the pivots in its last column.

@internal @native void dense_solve(matrix X, matrix factors, matrix A, matrix B);
@internal @native void dense_determinant(vector results, matrix factors, matrix A);
@internal @native void dense_pseudoinverse(matrix P, matrix A);

matrix mdivide_left(matrix A, matrix B) {
  check_solvable(A, rows(B));
  matrix[rows(B), cols(B)] X;
  matrix[rows(A), rows(A) + 1] factors;
  dense_solve(X, factors, A, B);
  return X;
}

vector mdivide_left(matrix A, vector b) { return mdivide_left(A, to_matrix(b))[:, 1]; }
@for(C in row_vector, matrix) C mdivide_right(C B, matrix A) { return mdivide_left(A', B')'; }
matrix inverse(matrix A) { return mdivide_left(A, identity_matrix(rows(A))); }

matrix generalized_inverse(matrix A) {
  matrix[cols(A), rows(A)] P;
  dense_pseudoinverse(P, A);
  return P;
}

// The determinant, then the log of its absolute value.
@internal vector determinants(matrix A) {
  check_square("the matrix", A);
  vector[2] results;
  matrix[rows(A), rows(A) + 1] factors;
  dense_determinant(results, factors, A);
  return results;
}

real determinant(matrix A) { return determinants(A)[1]; }
real log_determinant(matrix A) { return determinants(A)[2]; }
