parameters {
  cholesky_factor_corr[3] L;
  simplex[3] p;
  ordered[2] o;
}
transformed parameters {
  matrix[3, 3] S = L * L';
  tuple(real, vector[3]) t = (o[1], S \ p);
  array[2] row_vector[3] r = {S[1], p'};
}
model {
  t.2 ~ multi_normal(p, S);
  o[2] ~ normal(t.1, 1) T[-9, 9];
  target += log_sum_exp(append_row(r[1], r[2])[:, 2]);
}
