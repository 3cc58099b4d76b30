// The multivariate normal and Student's t. The matrix is checked and factored once for an array of variates.

@internal vector deviation(vector y, vector mu) {
  check_same_size("the size of the variate", rows(y), "that of the location", rows(mu));
  check_not_nan("the variate", y);
  check_finite("the location", mu);
  return y - mu;
}

@internal @for(V in vector, row_vector) int is_array(V x) { return 0; }
@internal @for(A in array[] vector, array[] row_vector) int is_array(A x) { return 1; }

// Whether the arrays among the two are all empty, and there is one. The matrix is then not checked, as in Stan.
@internal @for(Y in vector, row_vector, array[] vector, array[] row_vector) @for(M in vector, row_vector, array[] vector, array[] row_vector) int has_no_variates(Y y, M mu) {
  return (is_array(y) || is_array(mu)) && (!is_array(y) || size(y) == 0) && (!is_array(mu) || size(mu) == 0);
}

@internal real normal_terms(vectors y, vectors mu, matrix L, real log_scale) {
  return -0.5 * dot_self(mdivide_left_tri_low(L, deviation(y, mu))) - (log_scale + rows(L) * log_root_two_pi());
}

@support(vector) @arguments(real, constrained)
@for(Y in vector, row_vector, array[] vector, array[] row_vector) @for(M in vector, row_vector, array[] vector, array[] row_vector) real multi_normal_cholesky_lpdf(Y y, M mu, matrix L) {
  if (has_no_variates(y, mu)) return 0.0;
  check_square("the Cholesky factor", L);
  // Stan neither reads nor checks the upper triangle for one variate and one location.
  if (is_array(y) || is_array(mu)) check_lower_triangular("the Cholesky factor", L);
  check_positive_diagonal("the Cholesky factor", L);
  return normal_terms(y, mu, L, log_diagonal_sum(L));
}

@support(vector) @arguments(real, constrained)
@for(Y in vector, row_vector, array[] vector, array[] row_vector) @for(M in vector, row_vector, array[] vector, array[] row_vector) real multi_normal_lpdf(Y y, M mu, matrix Sigma) {
  if (has_no_variates(y, mu)) return 0.0;
  matrix[rows(Sigma), rows(Sigma)] L = invertible_cholesky_of("the covariance matrix", Sigma);
  return normal_terms(y, mu, L, log_diagonal_sum(L));
}

@internal real precision_terms(vectors y, vectors mu, matrix Omega, real log_scale) {
  vector[rows(y)] difference = deviation(y, mu);
  return -0.5 * quad_form(Omega, difference) - (log_scale + rows(Omega) * log_root_two_pi());
}

@support(vector) @arguments(real, constrained)
@for(Y in vector, row_vector, array[] vector, array[] row_vector) @for(M in vector, row_vector, array[] vector, array[] row_vector) real multi_normal_prec_lpdf(Y y, M mu, matrix Omega) {
  if (has_no_variates(y, mu)) return 0.0;
  return precision_terms(y, mu, Omega, -log_diagonal_sum(invertible_cholesky_of("the precision matrix", Omega)));
}

@internal real student_terms(vectors y, real nu, vectors mu, matrix L, real log_scale) {
  return log_student_density(dot_self(mdivide_left_tri_low(L, deviation(y, mu))), nu, rows(L)) - log_scale;
}

@support(vector) @arguments(positive, real, constrained)
@for(Y in vector, row_vector, array[] vector, array[] row_vector) @for(M in vector, row_vector, array[] vector, array[] row_vector) real multi_student_t_cholesky_lpdf(Y y, real nu, M mu, matrix L) {
  if (has_no_variates(y, mu)) return 0.0;
  check_degrees_of_freedom(nu);
  check_square("the Cholesky factor", L);
  validate_cholesky_factor_cov("the Cholesky factor", L);
  return student_terms(y, nu, mu, L, log_diagonal_sum(L));
}

@support(vector) @arguments(positive, real, constrained)
@for(Y in vector, row_vector, array[] vector, array[] row_vector) @for(M in vector, row_vector, array[] vector, array[] row_vector) real multi_student_t_lpdf(Y y, real nu, M mu, matrix Sigma) {
  check_degrees_of_freedom(nu);
  if (has_no_variates(y, mu)) return 0.0;
  matrix[rows(Sigma), rows(Sigma)] L = invertible_cholesky_of("the scale matrix", Sigma);
  return student_terms(y, nu, mu, L, log_diagonal_sum(L));
}

// Draws

@internal vector elliptical_rng(vector mu, matrix L, real spread) {
  check_finite("the location", mu);
  validate_cholesky_factor_cov("the Cholesky factor", L);
  check_same_size("the size of the location", rows(mu), "the rows of the matrix", rows(L));
  vector[cols(L)] z;
  for (i in 1:cols(L)) z[i] = spread * std_normal_rng();
  return mu + L * z;
}

@for(V in vector, row_vector) vector multi_normal_cholesky_rng(V mu, matrix L) {
  return elliptical_rng(to_vector(mu), L, 1.0);
}

@for(A in array[] vector, array[] row_vector) array[] vector multi_normal_cholesky_rng(A mu, matrix L) {
  array[size(mu)] vector[rows(L)] draws;
  for (n in 1:size(mu)) draws[n] = multi_normal_cholesky_rng(mu[n], L);
  return draws;
}

@for(V in vector, row_vector) vector multi_normal_rng(V mu, matrix Sigma) {
  return multi_normal_cholesky_rng(mu, cholesky_of("the covariance matrix", Sigma));
}

@for(A in array[] vector, array[] row_vector) array[] vector multi_normal_rng(A mu, matrix Sigma) {
  return multi_normal_cholesky_rng(mu, cholesky_of("the covariance matrix", Sigma));
}

@for(V in vector, row_vector) vector multi_student_t_cholesky_rng(real nu, V mu, matrix L) {
  return elliptical_rng(to_vector(mu), L, sqrt(nu / chi_square_rng(nu)));
}

@for(A in array[] vector, array[] row_vector) array[] vector multi_student_t_cholesky_rng(real nu, A mu, matrix L) {
  array[size(mu)] vector[rows(L)] draws;
  for (n in 1:size(mu)) draws[n] = multi_student_t_cholesky_rng(nu, mu[n], L);
  return draws;
}

@for(V in vector, row_vector) vector multi_student_t_rng(real nu, V mu, matrix Sigma) {
  return multi_student_t_cholesky_rng(nu, mu, cholesky_of("the scale matrix", Sigma));
}

@for(A in array[] vector, array[] row_vector) array[] vector multi_student_t_rng(real nu, A mu, matrix Sigma) {
  return multi_student_t_cholesky_rng(nu, mu, cholesky_of("the scale matrix", Sigma));
}

// Independent Gaussian processes: row i of `y` has covariance L L' / w[i].

@support(matrix) @arguments(constrained, positive)
real multi_gp_cholesky_lpdf(matrix y, matrix L, vector w) {
  check_same_size("the rows of the variate", rows(y), "the number of inverse scales", rows(w));
  check_finite("the variate", y);
  check_positive_finite("the vector of inverse scales", w);
  validate_cholesky_factor_cov("the Cholesky factor", L);
  return -0.5 * columns_dot_self(mdivide_left_tri_low(L, y')) * w + 0.5 * cols(y) * sum(log(w))
         - rows(y) * (log_diagonal_sum(L) + cols(y) * log_root_two_pi());
}

@support(matrix) @arguments(constrained, positive)
real multi_gp_lpdf(matrix y, matrix Sigma, vector w) {
  return multi_gp_cholesky_lpdf(y | invertible_cholesky_of("the kernel matrix", Sigma), w);
}
