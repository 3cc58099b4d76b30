// Complex vectors and matrices. Most functions act on the two parts alike.

@for(C in complex_vector, complex_row_vector, complex_matrix) int rows(C z) { return rows(z.1); }
@for(C in complex_vector, complex_row_vector, complex_matrix) int cols(C z) { return cols(z.1); }
@for(C in complex_vector, complex_row_vector, complex_matrix) int num_elements(C z) { return num_elements(z.1); }
@for(C in complex, complex_vector, complex_row_vector, complex_matrix) int size(C z) { return size(z.1); }

complex_row_vector transpose(complex_vector z) { return to_complex(transpose(z.1), transpose(z.2)); }
complex_vector transpose(complex_row_vector z) { return to_complex(transpose(z.1), transpose(z.2)); }
complex_matrix transpose(complex_matrix Z) { return to_complex(transpose(Z.1), transpose(Z.2)); }

// Parts

@for(V in complex_vector, complex_row_vector) V segment(V z, int start, int n) {
  return to_complex(segment(z.1, start, n), segment(z.2, start, n));
}
@for(V in complex_vector, complex_row_vector) V head(V z, int n) { return to_complex(head(z.1, n), head(z.2, n)); }
@for(V in complex_vector, complex_row_vector) V tail(V z, int n) { return to_complex(tail(z.1, n), tail(z.2, n)); }
@for(V in complex_vector, complex_row_vector) V reverse(V z) { return to_complex(reverse(z.1), reverse(z.2)); }
complex_vector col(complex_matrix Z, int j) { return to_complex(col(Z.1, j), col(Z.2, j)); }
complex_row_vector row(complex_matrix Z, int i) { return to_complex(row(Z.1, i), row(Z.2, i)); }
complex_vector sub_col(complex_matrix Z, int i, int j, int n) {
  return to_complex(sub_col(Z.1, i, j, n), sub_col(Z.2, i, j, n));
}
complex_row_vector sub_row(complex_matrix Z, int i, int j, int n) {
  return to_complex(sub_row(Z.1, i, j, n), sub_row(Z.2, i, j, n));
}
complex_vector diagonal(complex_matrix Z) { return to_complex(diagonal(Z.1), diagonal(Z.2)); }
complex_matrix block(complex_matrix Z, int i, int j, int m, int n) {
  return to_complex(block(Z.1, i, j, m, n), block(Z.2, i, j, m, n));
}
@internal complex_matrix lower_triangle(complex_matrix Z) {
  return to_complex(lower_triangle(Z.1), lower_triangle(Z.2));
}

// Conversions

@for(C in complex_vector, complex_row_vector, complex_matrix) complex_vector to_vector(C z) {
  return to_complex(to_vector(z.1), to_vector(z.2));
}
complex_vector to_vector(array[] complex z) { return to_complex(to_vector(get_real(z)), to_vector(get_imag(z))); }
@for(C in complex_vector, complex_row_vector, complex_matrix) complex_row_vector to_row_vector(C z) {
  return to_complex(to_row_vector(z.1), to_row_vector(z.2));
}
complex_row_vector to_row_vector(array[] complex z) {
  return to_complex(to_row_vector(get_real(z)), to_row_vector(get_imag(z)));
}
@for(C in complex_vector, complex_row_vector, complex_matrix) array[] complex to_array_1d(C z) {
  return to_complex(to_array_1d(z.1), to_array_1d(z.2));
}
array[,] complex to_array_2d(complex_matrix Z) { return to_complex(to_array_2d(Z.1), to_array_2d(Z.2)); }
@for(C in complex_vector, complex_row_vector, complex_matrix) complex_matrix to_matrix(C z) {
  return to_complex(to_matrix(z.1), to_matrix(z.2));
}
complex_matrix to_matrix(array[] complex_row_vector z) {
  return to_complex(to_matrix(get_real(z)), to_matrix(get_imag(z)));
}
complex_matrix to_matrix(array[,] complex z) { return to_complex(to_matrix(get_real(z)), to_matrix(get_imag(z))); }
@for(C in complex_vector, complex_row_vector, complex_matrix) complex_matrix to_matrix(C z, int m, int n) {
  return to_complex(to_matrix(z.1, m, n), to_matrix(z.2, m, n));
}
complex_matrix to_matrix(array[] complex z, int m, int n) {
  return to_complex(to_matrix(get_real(z), m, n), to_matrix(get_imag(z), m, n));
}
@for(C in complex_vector, complex_row_vector, complex_matrix) complex_matrix to_matrix(C z, int m, int n, int is_by_column) {
  return to_complex(to_matrix(z.1, m, n, is_by_column), to_matrix(z.2, m, n, is_by_column));
}
complex_matrix to_matrix(array[] complex z, int m, int n, int is_by_column) {
  return to_complex(to_matrix(get_real(z), m, n, is_by_column), to_matrix(get_imag(z), m, n, is_by_column));
}

// Construction

complex_vector rep_vector(complex z, int n) { return to_complex(rep_vector(z.1, n), rep_vector(z.2, n)); }
complex_row_vector rep_row_vector(complex z, int n) {
  return to_complex(rep_row_vector(z.1, n), rep_row_vector(z.2, n));
}
complex_matrix rep_matrix(complex z, int m, int n) {
  return to_complex(rep_matrix(z.1, m, n), rep_matrix(z.2, m, n));
}
@for(V in complex_vector, complex_row_vector) complex_matrix rep_matrix(V z, int n) {
  return to_complex(rep_matrix(z.1, n), rep_matrix(z.2, n));
}
complex_matrix diag_matrix(complex_vector z) { return to_complex(diag_matrix(z.1), diag_matrix(z.2)); }
@for(D in complex, complex_vector, complex_row_vector) complex_matrix add_diag(complex_matrix Z, D w) {
  return to_complex(add_diag(Z.1, w.1), add_diag(Z.2, w.2));
}
complex_matrix symmetrize_from_lower_tri(complex_matrix Z) {
  return to_complex(symmetrize_from_lower_tri(Z.1), symmetrize_from_lower_tri(Z.2));
}
@for(W in complex, complex_vector) complex_vector append_row(complex_vector z, W w) {
  return to_complex(append_row(z.1, w.1), append_row(z.2, w.2));
}
complex_vector append_row(complex z, complex_vector w) {
  return to_complex(append_row(z.1, w.1), append_row(z.2, w.2));
}
@for(Z in complex_row_vector, complex_matrix) @for(W in complex_row_vector, complex_matrix) complex_matrix append_row(Z z, W w) {
  return to_complex(append_row(z.1, w.1), append_row(z.2, w.2));
}
@for(W in complex, complex_row_vector) complex_row_vector append_col(complex_row_vector z, W w) {
  return to_complex(append_col(z.1, w.1), append_col(z.2, w.2));
}
complex_row_vector append_col(complex z, complex_row_vector w) {
  return to_complex(append_col(z.1, w.1), append_col(z.2, w.2));
}
@for(Z in complex_vector, complex_matrix) @for(W in complex_vector, complex_matrix) complex_matrix append_col(Z z, W w) {
  return to_complex(append_col(z.1, w.1), append_col(z.2, w.2));
}

// Sums

@for(C in complex_vector, complex_row_vector, complex_matrix) complex sum(C z) {
  return to_complex(sum(z.1), sum(z.2));
}
complex sum(array[] complex z) { return to_complex(sum(get_real(z)), sum(get_imag(z))); }
@for(V in complex_vector, complex_row_vector) V cumulative_sum(V z) {
  return to_complex(cumulative_sum(z.1), cumulative_sum(z.2));
}
array[] complex cumulative_sum(array[] complex z) {
  return to_complex(cumulative_sum(get_real(z)), cumulative_sum(get_imag(z)));
}
complex trace(complex_matrix Z) { return to_complex(trace(Z.1), trace(Z.2)); }
@internal complex_vector row_sums(complex_matrix Z) { return to_complex(row_sums(Z.1), row_sums(Z.2)); }
@internal complex_row_vector column_sums(complex_matrix Z) {
  return to_complex(column_sums(Z.1), column_sums(Z.2));
}

// Products

@for(C in complex_vector, complex_row_vector, complex_matrix, array[] complex) complex prod(C z) {
  complex product = 1;
  for (element in z) product *= element;
  return product;
}

complex multiply(complex_row_vector z, complex_vector w) {
  return to_complex(z.1 * w.1 - z.2 * w.2, z.1 * w.2 + z.2 * w.1);
}

complex_matrix multiply(complex_vector z, complex_row_vector w) {
  return to_complex(z.1 * w.1 - z.2 * w.2, z.1 * w.2 + z.2 * w.1);
}

complex_vector multiply(complex_matrix z, complex_vector w) {
  return to_complex(z.1 * w.1 - z.2 * w.2, z.1 * w.2 + z.2 * w.1);
}

complex_row_vector multiply(complex_row_vector z, complex_matrix w) {
  return to_complex(z.1 * w.1 - z.2 * w.2, z.1 * w.2 + z.2 * w.1);
}

complex_matrix multiply(complex_matrix z, complex_matrix w) {
  return to_complex(z.1 * w.1 - z.2 * w.2, z.1 * w.2 + z.2 * w.1);
}

@for(V in complex_vector, complex_row_vector) complex_matrix diag_pre_multiply(V z, complex_matrix W) {
  check_multiplicable(size(z), rows(W));
  return rep_matrix(to_vector(z), cols(W)) .* W;
}

@for(V in complex_vector, complex_row_vector) complex_matrix diag_post_multiply(complex_matrix Z, V w) {
  check_multiplicable(cols(Z), size(w));
  return Z .* rep_matrix(to_row_vector(w), rows(Z));
}

// As in Stan, `dot_product` and the `_self` forms conjugate their first argument, and the other two do not.
@for(Z in complex_vector, complex_row_vector) @for(W in complex_vector, complex_row_vector) complex dot_product(Z z, W w) {
  return to_row_vector(conj(z)) * to_vector(w);
}

complex dot_product(array[] complex z, array[] complex w) { return dot_product(to_vector(z), to_vector(w)); }
@for(V in complex_vector, complex_row_vector) complex dot_self(V z) { return dot_self(z.1) + dot_self(z.2); }

@for(C in complex_vector, complex_row_vector, complex_matrix) complex_vector rows_dot_self(C z) {
  return rows_dot_self(z.1) + rows_dot_self(z.2);
}

@for(C in complex_vector, complex_row_vector, complex_matrix) complex_row_vector columns_dot_self(C z) {
  return columns_dot_self(z.1) + columns_dot_self(z.2);
}

@for(C in complex_vector, complex_row_vector, complex_matrix) complex_vector rows_dot_product(C z, C w) {
  return row_sums(to_matrix(z .* w));
}

@for(C in complex_vector, complex_row_vector, complex_matrix) complex_row_vector columns_dot_product(C z, C w) {
  return column_sums(to_matrix(z .* w));
}

// Z \ W, as a real system of twice the size.
@internal complex_matrix complex_left_quotient(complex_matrix Z, complex_matrix W) {
  check_solvable(Z.1, rows(W));
  int n = rows(Z);
  matrix[2 * n, cols(W)] X = append_row(append_col(Z.1, -Z.2), append_col(Z.2, Z.1)) \ append_row(W.1, W.2);
  return to_complex(X[1:n, :], X[(n + 1):(2 * n), :]);
}

complex_matrix mdivide_right(complex_matrix W, complex_matrix Z) { return complex_left_quotient(Z', W')'; }
complex_row_vector mdivide_right(complex_row_vector w, complex_matrix Z) { return mdivide_right(to_matrix(w), Z)[1]; }

// Fourier transforms

// Of each column, with no scaling. `sign` is that of the exponent.
@internal @native void fourier_columns(matrix real_part, matrix imaginary_part, matrix X, matrix Y, int sign);

@internal complex_matrix fourier(complex_matrix Z, int sign) {
  matrix[rows(Z), cols(Z)] X;
  matrix[rows(Z), cols(Z)] Y;
  fourier_columns(X, Y, Z.1, Z.2, sign);
  return to_complex(X, Y);
}

complex_vector fft(complex_vector z) { return fourier(to_matrix(z), -1)[:, 1]; }
complex_vector inv_fft(complex_vector z) { return fourier(to_matrix(z), 1)[:, 1] / rows(z); }
complex_matrix fft2(complex_matrix Z) { return fourier(fourier(Z, -1)', -1)'; }
complex_matrix inv_fft2(complex_matrix Z) { return fourier(fourier(Z, 1)', 1)' / num_elements(Z); }
