// Eigenvalue, singular value and QR decompositions.

@internal @native void dense_symmetric_eigen(matrix directions, vector values, matrix A);

tuple(matrix, vector) eigendecompose_sym(matrix A) {
  check_symmetric("the matrix", A);
  matrix[rows(A), rows(A)] directions;
  vector[rows(A)] values;
  dense_symmetric_eigen(directions, values, A);
  return (directions, values);
}

matrix eigenvectors_sym(matrix A) { return eigendecompose_sym(A).1; }
vector eigenvalues_sym(matrix A) { return eigendecompose_sym(A).2; }

@internal @native void dense_svd(matrix U, vector values, matrix V, matrix A);

tuple(matrix, vector, matrix) svd(matrix A) {
  int k = min(rows(A), cols(A));
  matrix[rows(A), k] U;
  vector[k] values;
  matrix[cols(A), k] V;
  dense_svd(U, values, V, A);
  return (U, values, V);
}

matrix svd_U(matrix A) { return svd(A).1; }
vector singular_values(matrix A) { return svd(A).2; }
matrix svd_V(matrix A) { return svd(A).3; }

// Householder's QR, with the first `width` columns of Q and a diagonal of R that is not negative. The columns
// of the full Q past those of A depend on the method, so the method itself is what is differentiated. The
// reflections are LAPACK's and Eigen's, which gives Stan's columns.
@internal tuple(matrix, matrix) householder_qr(matrix A, int width) {
  int m = rows(A);
  int n = cols(A);
  int steps = min(m, n);
  matrix[m, n] R = A;
  matrix[m, steps] normals = rep_matrix(0.0, m, steps);
  vector[steps] scales = rep_vector(0.0, steps);
  for (k in 1:steps) {
    real squares = square(R[k, k]) + dot_self(R[(k + 1):m, k]);
    // A column that is already reduced is reflected too, since the elements below its diagonal have derivatives.
    if (squares != 0) {
      real corner = R[k, k];
      real image = (corner >= 0 ? -1 : 1) * sqrt(squares);
      scales[k] = (image - corner) / image;
      normals[k, k] = 1;
      for (i in (k + 1):m) normals[i, k] = R[i, k] / (corner - image);
      R[k, k] = image;
      for (j in (k + 1):n) {
        real projection = scales[k] * inner_product(normals[k:m, k], R[k:m, j]);
        for (i in k:m) R[i, j] -= projection * normals[i, k];
      }
    }
  }
  matrix[m, width] Q = add_diag(rep_matrix(0.0, m, width), 1.0);
  for (k in countdown(steps)) {
    for (j in k:width) {
      real projection = scales[k] * inner_product(normals[k:m, k], Q[k:m, j]);
      for (i in k:m) Q[i, j] -= projection * normals[i, k];
    }
  }
  vector[width] signs = rep_vector(1.0, width);
  for (k in 1:steps) signs[k] = R[k, k] < 0 ? -1.0 : 1.0;
  return (diag_post_multiply(Q, signs), diag_pre_multiply(signs, lower_triangle(R[1:width, :]')'));
}

tuple(matrix, matrix) qr(matrix A) { return householder_qr(A, rows(A)); }
tuple(matrix, matrix) qr_thin(matrix A) { return householder_qr(A, min(rows(A), cols(A))); }
matrix qr_Q(matrix A) { return qr(A).1; }
matrix qr_R(matrix A) { return append_row(qr_thin_R(A), rep_matrix(0.0, max(rows(A) - cols(A), 0), cols(A))); }
matrix qr_thin_Q(matrix A) { return qr_thin(A).1; }
matrix qr_thin_R(matrix A) { return qr_thin(A).2; }
