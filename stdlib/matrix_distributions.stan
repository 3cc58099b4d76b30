// Distributions of correlation and covariance matrices.

// LKJ (Lewandowski, Kurowicka and Joe 2009), from the Cholesky factor of the correlation matrix.
@internal real log_lkj(matrix L, real eta) {
  check_positive_finite("the shape", eta);
  int n = rows(L);
  real constant = 0;
  for (k in 1:(n - 1)) constant += lgamma_increase(eta + 0.5 * (n - 1 - k), 0.5 * k) - 0.5 * k * log_pi();
  real half_log_determinant = 0;
  for (i in 2:n) half_log_determinant += log(L[i, i]);
  return constant + 2 * (eta - 1) * half_log_determinant;
}

@support(corr_matrix) @arguments(positive)
real lkj_corr_lpdf(matrix y, real eta) {
  check_unit_diagonal("the variate", y);
  return log_lkj(invertible_cholesky_of("the variate", y), eta);
}

@support(cholesky_factor_corr) @arguments(positive)
real lkj_corr_cholesky_lpdf(matrix L, real eta) {
  check_square("the variate", L);
  validate_cholesky_factor_cov("the variate", L);
  real log_jacobian = 0;
  for (i in 2:rows(L)) log_jacobian += (rows(L) - i) * log(L[i, i]);
  return log_lkj(L, eta) + log_jacobian;
}

// The partial correlations are independent, each a symmetric beta variable on (-1, 1).
matrix lkj_corr_cholesky_rng(int n, real eta) {
  check_positive_finite("the shape", eta);
  vector[(n * (n - 1)) %/% 2] y;
  for (j in 1:(n - 1)) {
    real shape = eta + 0.5 * (n - 1 - j);
    for (i in (j + 1):n) y[pair_position(i, j, n, 0)] = 0.5 * logit_beta_rng(shape, shape);
  }
  return correlation_factor(y, n, 0);
}

matrix lkj_corr_rng(int n, real eta) { return tcrossprod(lkj_corr_cholesky_rng(n, eta)); }

// As in Stan, this is a density of the standard deviations and correlations, with no Jacobian to `y` itself.
@support(none)
real lkj_cov_lpdf(matrix y, vector mu, vector sigma, real eta) {
  vector[rows(y)] scales = sqrt(diagonal(y));
  return log_lkj(diag_pre_multiply(inv(scales), invertible_cholesky_of("the variate", y)), eta)
         + lognormal_lpdf(scales | mu, sigma);
}

// Wishart and inverse Wishart

@internal void check_wishart(real nu, matrix L_S) {
  check_square("the scale", L_S);
  validate_cholesky_factor_cov("the scale", L_S);
  require(nu > rows(L_S) - 1, "the degrees of freedom are ", nu, ", but must exceed ", rows(L_S) - 1);
}

// The density of L L', where L_S L_S' is the scale.
@internal real log_wishart(matrix L, real nu, matrix L_S, int is_inverse) {
  check_wishart(nu, L_S);
  check_same_size("the rows of the variate", rows(L), "those of the scale", rows(L_S));
  int n = rows(L);
  real squares = sum(square(is_inverse ? mdivide_left_tri_low(L, L_S) : mdivide_left_tri_low(L_S, L)));
  return (is_inverse ? -nu : nu) * (log_diagonal_sum(L) - log_diagonal_sum(L_S)) - (n + 1) * log_diagonal_sum(L)
         - 0.5 * (squares + nu * n * log2()) - lmgamma(n, 0.5 * nu);
}

// The log Jacobian from the variate L to L L'.
@internal real log_squaring_jacobian(matrix L) {
  check_square("the variate", L);
  validate_cholesky_factor_cov("the variate", L);
  real total = 0;
  for (i in 1:rows(L)) total += log2() + (rows(L) - i + 1) * log(L[i, i]);
  return total;
}

@support(cov_matrix) @arguments(positive, constrained)
real wishart_lpdf(matrix W, real nu, matrix S) {
  return log_wishart(invertible_cholesky_of("the variate", W), nu, invertible_cholesky_of("the scale", S), 0);
}

@support(cov_matrix) @arguments(positive, constrained)
real inv_wishart_lpdf(matrix W, real nu, matrix S) {
  return log_wishart(invertible_cholesky_of("the variate", W), nu, invertible_cholesky_of("the scale", S), 1);
}

@support(cholesky_factor_cov) @arguments(positive, constrained)
real wishart_cholesky_lpdf(matrix L, real nu, matrix L_S) {
  return log_squaring_jacobian(L) + log_wishart(L, nu, L_S, 0);
}

@support(cholesky_factor_cov) @arguments(positive, constrained)
real inv_wishart_cholesky_lpdf(matrix L, real nu, matrix L_S) {
  return log_squaring_jacobian(L) + log_wishart(L, nu, L_S, 1);
}

// Bartlett's decomposition: a lower triangle B such that B B', or B' B if `is_reversed`, is standard Wishart.
@internal matrix bartlett_rng(real nu, int n, int is_reversed) {
  matrix[n, n] B = rep_matrix(0.0, n, n);
  for (j in 1:n) {
    B[j, j] = sqrt(chi_square_rng(nu - (is_reversed ? n - j : j - 1)));
    for (i in (j + 1):n) B[i, j] = std_normal_rng();
  }
  return B;
}

matrix wishart_cholesky_rng(real nu, matrix L_S) {
  check_wishart(nu, L_S);
  return L_S * bartlett_rng(nu, rows(L_S), 0);
}

matrix inv_wishart_cholesky_rng(real nu, matrix L_S) {
  check_wishart(nu, L_S);
  return mdivide_right_tri_low(L_S, bartlett_rng(nu, rows(L_S), 1));
}

matrix wishart_rng(real nu, matrix S) { return tcrossprod(wishart_cholesky_rng(nu, cholesky_of("the scale", S))); }
matrix inv_wishart_rng(real nu, matrix S) {
  return tcrossprod(inv_wishart_cholesky_rng(nu, invertible_cholesky_of("the scale", S)));
}
