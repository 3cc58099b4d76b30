// The generalised linear models: each is the plain density of its linear predictor, which the compiler fuses.

// One variate may be repeated for each row of predictors.
@support(none)
@for(Y in real, vector) @for(X in row_vector, matrix) @for(A in real, vector) @for(S in real, vector) real normal_id_glm_lpdf(Y y, X x, A alpha, vector beta, S sigma) {
  check_positive_finite("the scale", sigma);
  return normal_lpdf(y | alpha + x * beta, sigma);
}

@for(N in int, array[] int) @for(X in row_vector, matrix) @for(A in real, vector) real bernoulli_logit_glm_lpmf(N n, X x, A alpha, vector beta) {
  return bernoulli_logit_lpmf(n | alpha + x * beta);
}

@for(X in row_vector, matrix) array[] int bernoulli_logit_glm_rng(X x, vector alpha, vector beta) {
  return bernoulli_logit_rng(alpha + x * beta);
}

@for(N in int, array[] int) @for(M in int, array[] int) @for(X in row_vector, matrix) @for(A in real, vector) real binomial_logit_glm_lpmf(N n, M trials, X x, A alpha, vector beta) {
  return binomial_logit_lpmf(n | trials, alpha + x * beta);
}

@for(N in int, array[] int) @for(X in row_vector, matrix) @for(A in real, vector) real poisson_log_glm_lpmf(N n, X x, A alpha, vector beta) {
  return poisson_log_lpmf(n | alpha + x * beta);
}

@for(N in int, array[] int) @for(X in row_vector, matrix) @for(A in real, vector) real neg_binomial_2_log_glm_lpmf(N n, X x, A alpha, vector beta, real phi) {
  return neg_binomial_2_log_lpmf(n | alpha + x * beta, phi);
}

@for(N in int, array[] int) @for(X in row_vector, matrix) real ordered_logistic_glm_lpmf(N n, X x, vector beta, vector c) {
  return ordered_logistic_lpmf(n | x * beta, c);
}

@for(N in int, array[] int) real categorical_logit_glm_lpmf(N n, row_vector x, vector alpha, matrix beta) {
  return categorical_logit_lpmf(n | alpha + (x * beta)');
}

real categorical_logit_glm_lpmf(int n, matrix x, vector alpha, matrix beta) {
  return categorical_logit_glm_lpmf(rep_array(n, rows(x)) | x, alpha, beta);
}

real categorical_logit_glm_lpmf(array[] int n, matrix x, vector alpha, matrix beta) {
  check_same_size("the number of variates", size(n), "the rows of predictors", rows(x));
  matrix[rows(x), cols(beta)] products = x * beta;
  real total = 0;
  for (i in 1:size(n)) total += categorical_logit_lpmf(n[i] | alpha + products[i]');
  return total;
}
