// Decompositions that are complex. A native function gives each as a constant, and first-order perturbation theory
// then gives it derivatives.

// `value`, with the derivatives of `change`.
@internal @elementwise complex carried(complex value, complex change) {
  return to_complex(with_partials(value.1, change.1, 1.0), with_partials(value.2, change.2, 1.0));
}

@internal complex_matrix adjoint_of(complex_matrix Z) { return to_complex(Z.1', -Z.2'); }

// A gap within rounding error is a repeated value, and turning its vectors is given no derivative.
@internal @elementwise complex over_gap(complex z, complex gap, real negligible) {
  return abs(gap) <= negligible ? to_complex() : z / gap;
}

@internal real negligible_gap(complex_vector values) {
  return 16 * rows(values) * machine_precision() * max(append_row(0.0, abs(values)));
}

// Divides element [i, j] by values[j] - values[i].
@internal complex_matrix over_gaps(complex_matrix Z, complex_vector values) {
  return over_gap(Z, rep_matrix(values', rows(Z)) - rep_matrix(values, rows(Z)), negligible_gap(values));
}

// The phase of a computed vector is an accident of the method, and has no derivative. These factors give each
// column unit length, and make real its first element that has half the greatest modulus.
@internal complex_vector standard_factors(complex_matrix V) {
  complex_vector[cols(V)] factors;
  for (j in 1:cols(V)) {
    vector[rows(V)] moduli = abs(V[:, j]);
    real threshold = 0.5 * max(moduli);
    int k = 1;
    while (k < rows(V) && moduli[k] < threshold) k += 1;
    complex pivot = V[k, j];
    factors[j] = conj(pivot) * ((pivot.2 == 0 && pivot.1 < 0 ? -1 : 1) / (moduli[k] * norm2(moduli)));
  }
  return factors;
}

@internal complex_matrix standard_columns(complex_matrix V) { return diag_post_multiply(V, standard_factors(V)); }

// Each complex operand is two real ones.
@internal @native void complex_eigen(matrix V_real, matrix V_imaginary, vector real_parts, vector imaginary_parts,
                                     matrix X, matrix Y, int is_hermitian);

@internal tuple(complex_matrix, complex_vector) complex_eigensystem(complex_matrix Z, int is_hermitian) {
  check_square("the matrix", Z.1);
  int n = rows(Z);
  complex_matrix[n, n] V;
  complex_vector[n] values;
  complex_eigen(V.1, V.2, values.1, values.2, Z.1, Z.2, is_hermitian);
  complex_matrix[n, n] E = is_hermitian ? adjoint_of(V) * Z * V : complex_left_quotient(V, Z * V);
  return (standard_columns(carried(V, V * over_gaps(E, values))), carried(values, diagonal(E)));
}

@for(M in matrix, complex_matrix) tuple(complex_matrix, complex_vector) eigendecompose(M Z) {
  return complex_eigensystem(Z, 0);
}

@for(M in matrix, complex_matrix) complex_matrix eigenvectors(M Z) { return eigendecompose(Z).1; }
@for(M in matrix, complex_matrix) complex_vector eigenvalues(M Z) { return eigendecompose(Z).2; }

// Of the Hermitian matrix that has this lower triangle.
tuple(complex_matrix, complex_vector) eigendecompose_sym(complex_matrix Z) {
  check_symmetric("the real part", Z.1);
  check_symmetric("the absolute imaginary part", abs(Z.2));
  matrix[rows(Z), rows(Z)] below = lower_triangle(Z.2);
  return complex_eigensystem(to_complex(symmetrize_from_lower_tri(Z.1), below - below'), 1);
}

complex_matrix eigenvectors_sym(complex_matrix Z) { return eigendecompose_sym(Z).1; }
complex_vector eigenvalues_sym(complex_matrix Z) { return eigendecompose_sym(Z).2; }

@internal @native void complex_schur(matrix U_real, matrix U_imaginary, matrix T_real, matrix T_imaginary,
                                     matrix X, matrix Y);

// U turns by U (L - L*), for the strictly lower L that keeps U* Z U triangular.
@internal tuple(complex_matrix, complex_matrix) schur_form(complex_matrix Z) {
  check_square("the matrix", Z.1);
  int n = rows(Z);
  complex_matrix[n, n] U;
  complex_matrix[n, n] R;
  complex_schur(U.1, U.2, R.1, R.2, Z.1, Z.2);
  complex_matrix[n, n] E = adjoint_of(U) * Z * U;
  complex_matrix[n, n] L = rep_matrix(0.0, n, n);
  real negligible = negligible_gap(diagonal(R));
  for (j in 1:n) {
    for (step in 1:(n - j)) {
      int i = n + 1 - step;
      L[i, j] = over_gap(E[i, j] + R[i, (i + 1):n] * L[(i + 1):n, j] - L[i, 1:(j - 1)] * R[1:(j - 1), j],
                         R[j, j] - R[i, i], negligible);
    }
  }
  complex_matrix[n, n] turned = standard_columns(carried(U, U * (L - adjoint_of(L))));
  return (turned, lower_triangle((adjoint_of(turned) * Z * turned)')');
}

@for(M in matrix, complex_matrix) tuple(complex_matrix, complex_matrix) complex_schur_decompose(M Z) {
  return schur_form(Z);
}

@for(M in matrix, complex_matrix) complex_matrix complex_schur_decompose_u(M Z) { return schur_form(Z).1; }
@for(M in matrix, complex_matrix) complex_matrix complex_schur_decompose_t(M Z) { return schur_form(Z).2; }

@internal @native void complex_svd(matrix U_real, matrix U_imaginary, vector values, matrix V_real,
                                   matrix V_imaginary, matrix X, matrix Y);

// Townsend (2016), "Differentiating the singular value decomposition", with the phases of a complex matrix.
tuple(complex_matrix, vector, complex_matrix) svd(complex_matrix Z) {
  int k = min(rows(Z), cols(Z));
  complex_matrix[rows(Z), k] U;
  vector[k] values;
  complex_matrix[cols(Z), k] V;
  complex_svd(U.1, U.2, values, V.1, V.2, Z.1, Z.2);
  complex_matrix[k, k] P = adjoint_of(U) * Z * V;
  real negligible = negligible_gap(values);
  complex_vector[k] inverses = over_gap(1.0, values, negligible);
  complex_matrix[k, k] together = over_gaps(0.5 * (P + adjoint_of(P)), values);
  complex_matrix[k, k] apart = over_gap(0.5 * (P - adjoint_of(P)), rep_matrix(values, k) + rep_matrix(values', k),
                                        negligible);
  complex_matrix[rows(Z), k] left = carried(U, U * (together + apart) + diag_post_multiply(Z * V - U * P, inverses));
  complex_matrix[cols(Z), k] right = carried(V, V * (together - apart)
                                             + diag_post_multiply(adjoint_of(Z) * U - V * adjoint_of(P), inverses));
  complex_vector[k] factors = standard_factors(right);
  return (diag_post_multiply(left, factors), get_real(carried(values, diagonal(P))),
          diag_post_multiply(right, factors));
}

complex_matrix svd_U(complex_matrix Z) { return svd(Z).1; }
vector singular_values(complex_matrix Z) { return svd(Z).2; }
complex_matrix svd_V(complex_matrix Z) { return svd(Z).3; }
