// Containers made from sizes and scalars, or by joining others.

vector rep_vector(real x, int n) {
  check_size(n);
  return @vector[n] (i) => x;
}

row_vector rep_row_vector(real x, int n) { return rep_vector(x, n)'; }

matrix rep_matrix(real x, int m, int n) {
  check_size(m);
  check_size(n);
  return @matrix[m, n] (i, j) => x;
}

matrix rep_matrix(vector x, int n) {
  check_size(n);
  return @matrix[rows(x), n] (i, j) => x[i];
}

matrix rep_matrix(row_vector x, int m) {
  check_size(m);
  return @matrix[m, cols(x)] (i, j) => x[j];
}

vector zeros_vector(int n) { return rep_vector(0.0, n); }
row_vector zeros_row_vector(int n) { return rep_row_vector(0.0, n); }
array[] real zeros_array(int n) { return rep_array(0.0, n); }
array[] int zeros_int_array(int n) { return rep_array(0, n); }
vector ones_vector(int n) { return rep_vector(1.0, n); }
row_vector ones_row_vector(int n) { return rep_row_vector(1.0, n); }
array[] real ones_array(int n) { return rep_array(1.0, n); }
array[] int ones_int_array(int n) { return rep_array(1, n); }

vector uniform_simplex(int n) {
  check_not_empty("the simplex", n);
  return rep_vector(1.0 / n, n);
}

array[] int one_hot_int_array(int n, int k) {
  check_index("the position", k, n);
  return @array[n] int (i) => i == k;
}

vector one_hot_vector(int n, int k) { return to_vector(one_hot_int_array(n, k)); }
row_vector one_hot_row_vector(int n, int k) { return one_hot_vector(n, k)'; }
array[] real one_hot_array(int n, int k) { return to_array_1d(one_hot_vector(n, k)); }

@internal void check_spacing(int n, real low, real high) {
  check_size(n);
  check_finite("the lower end", low);
  check_finite("the upper end", high);
  require(low <= high, "the lower end, ", low, ", is above the upper end, ", high);
}

vector linspaced_vector(int n, data real low, data real high) {
  check_spacing(n, low, high);
  real gap = (high - low) / (n - 1);
  return @vector[n] (i) => i == n ? high : low + (i - 1) * gap;
}

row_vector linspaced_row_vector(int n, data real low, data real high) { return linspaced_vector(n, low, high)'; }
array[] real linspaced_array(int n, data real low, data real high) {
  return to_array_1d(linspaced_vector(n, low, high));
}

// Steps and runs are whole and equal, so the last element need not be `high`.
array[] int linspaced_int_array(int n, int low, int high) {
  check_spacing(n, low, high);
  int span = high - low;
  int gap = n > span + 1 ? 1 : span %/% max(n - 1, 1);
  int run = n > span + 1 ? (n + span) %/% (span + 1) : 1;
  return @array[n] int (i) => n == 1 ? high : low + (i - 1) %/% run * gap;
}

matrix identity_matrix(int n) { return diag_matrix(rep_vector(1.0, n)); }
matrix diag_matrix(vector x) { return @matrix[rows(x), rows(x)] (i, j) => i == j ? x[j] : 0.0; }

matrix add_diag(matrix A, real x) {
  return @matrix[rows(A), cols(A)] (i, j) => A[i, j] + (i == j ? x : 0.0);
}

@for(V in vector, row_vector) matrix add_diag(matrix A, V x) {
  check_same_size("the length of the diagonal", min(rows(A), cols(A)), "the size of the vector", size(x));
  return @matrix[rows(A), cols(A)] (i, j) => A[i, j] + (i == j ? x[j] : 0.0);
}

matrix symmetrize_from_lower_tri(matrix A) {
  check_square("the matrix", A);
  return @matrix[rows(A), rows(A)] (i, j) => i >= j ? A[i, j] : A[j, i];
}

// Joining copies its parts, which keeps a test of the index out of the loops that read the result.

vector append_row(vector x, vector y) {
  vector[rows(x) + rows(y)] joined;
  for (i in 1:rows(x)) joined[i] = x[i];
  for (i in 1:rows(y)) joined[rows(x) + i] = y[i];
  return joined;
}

vector append_row(real x, vector y) { return append_row(rep_vector(x, 1), y); }
vector append_row(vector x, real y) { return append_row(x, rep_vector(y, 1)); }
row_vector append_col(row_vector x, row_vector y) { return append_row(x', y')'; }
row_vector append_col(real x, row_vector y) { return append_row(x, y')'; }
row_vector append_col(row_vector x, real y) { return append_row(x', y)'; }

@for(X in row_vector, matrix) @for(Y in row_vector, matrix) matrix append_row(X x, Y y) {
  check_same_size("the columns of the first argument", cols(x), "those of the second", cols(y));
  matrix[rows(x) + rows(y), cols(x)] joined;
  joined[1:rows(x), :] = to_matrix(x);
  joined[(rows(x) + 1):(rows(x) + rows(y)), :] = to_matrix(y);
  return joined;
}

@for(X in vector, matrix) @for(Y in vector, matrix) matrix append_col(X x, Y y) {
  check_same_size("the rows of the first argument", rows(x), "those of the second", rows(y));
  matrix[rows(x), cols(x) + cols(y)] joined;
  joined[:, 1:cols(x)] = to_matrix(x);
  joined[:, (cols(x) + 1):(cols(x) + cols(y))] = to_matrix(y);
  return joined;
}
