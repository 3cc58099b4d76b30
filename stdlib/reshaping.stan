// Parts of containers, and conversions between their types.

@for(V in vector, row_vector) V segment(V x, int start, int n) {
  check_span(start, n, size(x));
  return x[start:(start + n - 1)];
}

@generic array[] T segment(array[] T x, int start, int n) {
  check_span(start, n, size(x));
  return x[start:(start + n - 1)];
}

@for(V in vector, row_vector) V head(V x, int n) { return segment(x, 1, n); }
@generic array[] T head(array[] T x, int n) { return segment(x, 1, n); }
@for(V in vector, row_vector) V tail(V x, int n) { return segment(x, max(size(x) - n, 0) + 1, n); }
@generic array[] T tail(array[] T x, int n) { return segment(x, max(size(x) - n, 0) + 1, n); }

vector col(matrix A, int j) { return A[:, j]; }
row_vector row(matrix A, int i) { return A[i]; }
vector sub_col(matrix A, int i, int j, int n) { return segment(A[:, j], i, n); }
row_vector sub_row(matrix A, int i, int j, int n) { return segment(A[i], j, n); }
vector diagonal(matrix A) { return @vector[min(rows(A), cols(A))] (i) => A[i, i]; }

matrix block(matrix A, int i, int j, int m, int n) {
  check_span(i, m, rows(A));
  check_span(j, n, cols(A));
  return A[i:(i + m - 1), j:(j + n - 1)];
}

@internal matrix lower_triangle(matrix A) { return @matrix[rows(A), cols(A)] (i, j) => i >= j ? A[i, j] : 0.0; }

@internal array[] int countdown(int n) { return @array[n] int (i) => n + 1 - i; }
vector reverse(vector x) { return @vector[rows(x)] (i) => x[rows(x) + 1 - i]; }
row_vector reverse(row_vector x) { return reverse(x')'; }
@generic array[] T reverse(array[] T x) { return x[countdown(size(x))]; }

// Conversions

vector to_vector(vector x) { return x; }
vector to_vector(row_vector x) { return x'; }
vector to_vector(array[] real x) { return @vector[size(x)] (i) => x[i]; }
vector to_vector(array[] int x) { return @vector[size(x)] (i) => 1.0 * x[i]; }

// A copy costs less than a division for each element.
vector to_vector(matrix A) {
  vector[rows(A) * cols(A)] x;
  for (j in 1:cols(A)) {
    for (i in 1:rows(A)) x[(j - 1) * rows(A) + i] = A[i, j];
  }
  return x;
}

@for(C in vector, row_vector, matrix, array[] real, array[] int) row_vector to_row_vector(C x) {
  return to_vector(x)';
}

@for(V in vector, row_vector) array[] real to_array_1d(V x) { return @array[size(x)] real (i) => x[i]; }
array[] real to_array_1d(matrix A) { return to_array_1d(to_vector(A)); }
@for(A in array[] int, array[] real) A to_array_1d(A x) { return x; }

@for(A in array[,] real, array[,,] real, array[,,,] real, array[,,,,] real, array[,,,,,] real, array[,,,,,,] real, array[,,,,,,,] real) array[] real to_array_1d(A x) {
  return flatten(x);
}

@for(A in array[,] int, array[,,] int, array[,,,] int, array[,,,,] int, array[,,,,,] int, array[,,,,,,] int, array[,,,,,,,] int) array[] int to_array_1d(A x) {
  return flatten(x);
}

array[,] real to_array_2d(matrix A) { return @array[rows(A), cols(A)] real (i, j) => A[i, j]; }

matrix to_matrix(matrix A) { return A; }
matrix to_matrix(vector x) { return rep_matrix(x, 1); }
matrix to_matrix(row_vector x) { return rep_matrix(x, 1); }
@for(A in array[] row_vector, array[,] real, array[,] int) matrix to_matrix(A x) {
  return @matrix[size(x), size(x) == 0 ? 0 : size(x[1])] (i, j) => 1.0 * x[i, j];
}

@internal matrix reshaped(vector x, int m, int n, int is_by_column) {
  check_size(m);
  check_size(n);
  check_same_size("the rows times the columns", m * n, "the number of elements", rows(x));
  return @matrix[m, n] (i, j) => x[is_by_column ? (j - 1) * m + i : (i - 1) * n + j];
}

@for(C in vector, row_vector, matrix, array[] real, array[] int) matrix to_matrix(C x, int m, int n) {
  return reshaped(to_vector(x), m, n, 1);
}

@for(C in vector, row_vector, matrix, array[] real, array[] int) matrix to_matrix(C x, int m, int n, int is_by_column) {
  return reshaped(to_vector(x), m, n, is_by_column);
}
