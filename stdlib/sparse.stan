// Compressed sparse rows: `w` holds the values, `v` their columns, and `u` where each row starts in both.

@internal int count_nonzero(matrix A) {
  int count = 0;
  for (element in A) count += element != 0;
  return count;
}

tuple(vector, array[] int, array[] int) csr_extract(matrix A) {
  int count = count_nonzero(A);
  vector[count] w;
  array[count] int v;
  array[rows(A) + 1] int u;
  int next = 1;
  for (i in 1:rows(A)) {
    u[i] = next;
    for (j in 1:cols(A)) {
      if (A[i, j] != 0) {
        w[next] = A[i, j];
        v[next] = j;
        next += 1;
      }
    }
  }
  u[rows(A) + 1] = next;
  return (w, v, u);
}

vector csr_extract_w(matrix A) { return csr_extract(A).1; }
array[] int csr_extract_v(matrix A) { return csr_extract(A).2; }
array[] int csr_extract_u(matrix A) { return csr_extract(A).3; }

@internal void check_sparse(int m, int n, vector w, array[] int v, array[] int u) {
  check_size(m);
  check_size(n);
  check_same_size("the number of values", rows(w), "that of column indices", size(v));
  check_same_size("the number of rows plus one", m + 1, "that of row starts", size(u));
  check_same_size("the last row start minus one", u[m + 1] - 1, "the number of values", rows(w));
  for (j in v) check_index("a column index", j, n);
  for (i in 1:m) check_index("a row start", u[i], u[i + 1]);
}

vector csr_matrix_times_vector(int m, int n, vector w, array[] int v, array[] int u, vector b) {
  check_sparse(m, n, w, v, u);
  check_multiplicable(n, rows(b));
  vector[m] product;
  for (i in 1:m) {
    real total = 0;
    for (k in u[i]:(u[i + 1] - 1)) total += w[k] * b[v[k]];
    product[i] = total;
  }
  return product;
}

matrix csr_to_dense_matrix(int m, int n, vector w, array[] int v, array[] int u) {
  check_sparse(m, n, w, v, u);
  matrix[m, n] A = rep_matrix(0.0, m, n);
  for (i in 1:m) {
    for (k in u[i]:(u[i + 1] - 1)) A[i, v[k]] = w[k];
  }
  return A;
}
