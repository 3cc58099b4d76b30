// Products of vectors and matrices.

// The caller has checked the sizes.
@internal @for(X in vector, row_vector) @for(Y in vector, row_vector) real inner_product(X x, Y y) {
  real total = 0;
  for (i in 1:size(x)) total += x[i] * y[i];
  return total;
}

@for(X in vector, row_vector) @for(Y in vector, row_vector) real dot_product(X x, Y y) {
  check_same_size("the size of the first vector", size(x), "that of the second", size(y));
  return inner_product(x, y);
}

real dot_product(array[] real x, array[] real y) { return dot_product(to_vector(x), to_vector(y)); }
@for(V in vector, row_vector) real dot_self(V x) { return sum(square(x)); }

@internal void check_multiplicable(int left_columns, int right_rows) {
  check_same_size("the columns on the left", left_columns, "the rows on the right", right_rows);
}

real multiply(row_vector x, vector y) { return dot_product(x, y); }
matrix multiply(vector x, row_vector y) { return @matrix[rows(x), cols(y)] (i, j) => x[i] * y[j]; }

vector multiply(matrix A, vector x) {
  check_multiplicable(cols(A), rows(x));
  return @vector[rows(A)] (i) => inner_product(A[i], x);
}

row_vector multiply(row_vector x, matrix A) {
  check_multiplicable(cols(x), rows(A));
  return @row_vector[cols(A)] (j) => inner_product(x, A[:, j]);
}

@internal @native void dense_multiply(matrix C, matrix A, matrix B);

// A call would cost more than a product with a tiny left factor. A tall one with few columns is a loop over rows, which can join the
// loop that uses it.
matrix multiply(matrix A, matrix B) {
  check_multiplicable(cols(A), rows(B));
  matrix[rows(A), cols(B)] C;
  if (rows(A) <= 3 && cols(A) <= 3) {
    for (j in 1:cols(B)) {
      for (i in 1:rows(A)) C[i, j] = inner_product(A[i], B[:, j]);
    }
  } else if (rows(A) >= 100 && cols(A) <= 8 && cols(B) <= 8) {
    for (i in 1:rows(A)) {
      for (j in 1:cols(B)) C[i, j] = inner_product(A[i], B[:, j]);
    }
  } else {
    dense_multiply(C, A, B);
  }
  return C;
}

matrix crossprod(matrix A) { return A' * A; }
matrix tcrossprod(matrix A) { return A * A'; }
matrix multiply_lower_tri_self_transpose(matrix L) { return tcrossprod(lower_triangle(L)); }

@for(V in vector, row_vector) matrix diag_pre_multiply(V x, matrix A) {
  check_multiplicable(size(x), rows(A));
  return @matrix[rows(A), cols(A)] (i, j) => x[i] * A[i, j];
}

@for(V in vector, row_vector) matrix diag_post_multiply(matrix A, V x) {
  check_multiplicable(cols(A), size(x));
  return @matrix[rows(A), cols(A)] (i, j) => A[i, j] * x[j];
}

@internal vector row_sums(matrix A) { return @vector[rows(A)] (i) => sum(A[i]); }
@internal row_vector column_sums(matrix A) { return @row_vector[cols(A)] (j) => sum(A[:, j]); }
@for(C in vector, row_vector, matrix) vector rows_dot_product(C x, C y) { return row_sums(to_matrix(x .* y)); }
@for(C in vector, row_vector, matrix) vector rows_dot_self(C x) { return row_sums(to_matrix(square(x))); }
@for(C in vector, row_vector, matrix) row_vector columns_dot_product(C x, C y) {
  return column_sums(to_matrix(x .* y));
}
@for(C in vector, row_vector, matrix) row_vector columns_dot_self(C x) {
  return column_sums(to_matrix(square(x)));
}

// Quadratic forms

real quad_form(matrix A, vector x) { return dot_product(x, A * x); }
matrix quad_form(matrix A, matrix B) { return B' * (A * B); }

real quad_form_sym(matrix A, vector x) {
  check_symmetric("the matrix", A);
  return quad_form(A, x);
}

matrix quad_form_sym(matrix A, matrix B) {
  check_symmetric("the first matrix", A);
  matrix[cols(B), cols(B)] form = quad_form(A, B);
  return 0.5 * (form + form');
}

@for(V in vector, row_vector) matrix quad_form_diag(matrix A, V x) {
  check_square("the matrix", A);
  check_multiplicable(cols(A), size(x));
  return @matrix[rows(A), rows(A)] (i, j) => (x[i] * x[j]) * A[i, j];
}

real trace(matrix A) { return sum(diagonal(A)); }
real trace_dot(matrix A, matrix B) { return sum(A .* B'); }
real trace_quad_form(matrix A, vector x) { return quad_form(A, x); }
real trace_quad_form(matrix A, matrix B) { return sum(B .* (A * B)); }
real trace_gen_quad_form(matrix D, matrix A, matrix B) { return sum((B * D') .* (A * B)); }

// Powers

matrix matrix_power(matrix A, int n) {
  check_square("the matrix", A);
  check_finite("the matrix", A);
  check_nonnegative("the power", n);
  matrix[rows(A), rows(A)] result = identity_matrix(rows(A));
  matrix[rows(A), rows(A)] factor = A;
  int remaining = n;
  while (remaining > 0) {
    if (remaining % 2 == 1) result = result * factor;
    remaining = remaining %/% 2;
    if (remaining > 0) factor = factor * factor;
  }
  return result;
}

// Scaling and squaring with the Pade approximant of degree 7, exact to rounding up to norm 0.95 (Higham 2005).
matrix matrix_exp(matrix A) {
  check_square("the matrix", A);
  int n = rows(A);
  real magnitude = detached(max(column_sums(abs(A))));
  check_finite("the norm of the matrix", n == 0 ? 0.0 : magnitude);
  int squarings = magnitude > 0.95 ? truncate_to_int(ceil(log2(magnitude / 0.95))) : 0;
  matrix[n, n] B = A * ldexp(1.0, -squarings);
  matrix[n, n] B2 = B * B;
  matrix[n, n] B4 = B2 * B2;
  matrix[n, n] B6 = B4 * B2;
  matrix[n, n] odd = B * add_diag(B6 + 1512 * B4 + 277200 * B2, 8648640.0);
  matrix[n, n] even = add_diag(56 * B6 + 25200 * B4 + 1995840 * B2, 17297280.0);
  matrix[n, n] result = mdivide_left(even - odd, even + odd);
  for (k in 1:squarings) result = result * result;
  return result;
}

matrix matrix_exp_multiply(matrix A, matrix B) { return matrix_exp(A) * B; }
matrix scale_matrix_exp_multiply(real t, matrix A, matrix B) { return matrix_exp(t * A) * B; }
