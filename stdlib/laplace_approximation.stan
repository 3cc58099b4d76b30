// What the embedded Laplace functions take from the library.

// The guess, the tolerance, the most steps, and three choices of method that jrjc does not need.
tuple(vector, real, int, int, int, int) generate_laplace_options(vector guess) {
  return (guess, 1.49012e-8, 500, 1, 1000, 1);
}

tuple(vector, real, int, int, int, int) generate_laplace_options(int n) {
  return generate_laplace_options(zeros_vector(n));
}

@internal void check_latent_covariance(matrix K, vector guess) {
  check_symmetric("the covariance matrix", K);
  check_finite("the covariance matrix", K);
  check_same_size("the size of the guess", rows(guess), "that of the covariance matrix", rows(K));
  check_finite("the guess", guess);
}

// `shrinkage` is the inverse of I + W K, where W is minus the Hessian of the log likelihood.
@internal vector latent_gaussian_rng(vector mode, matrix K, matrix shrinkage) {
  return multi_normal_rng(mode, symmetric_part(K * shrinkage));
}

// The likelihoods that Stan names. Observation i belongs to latent variable `groups[i]`.

@internal real latent_poisson_log(vector theta, array[] int y, array[] int groups, vector offsets) {
  return poisson_log_lpmf(y | (theta + offsets)[groups]);
}

@internal real latent_neg_binomial_2_log(vector theta, array[] int y, array[] int groups, vector eta, vector offsets) {
  if (rows(eta) == 1) return neg_binomial_2_log_lpmf(y | (theta + offsets)[groups], eta[1]);
  check_same_size("the number of dispersions", rows(eta), "that of latent variables", rows(theta));
  return neg_binomial_2_log_lpmf(y | (theta + offsets)[groups], eta[groups]);
}

// Stan's manual has groups here, but version 2.39 reads a number of trials for each latent variable. A call that
// could mean either is refused.
@internal real latent_bernoulli_logit(vector theta, array[] int y, array[] int groups, vector offsets) {
  if (size(groups) == rows(theta)) {
    array[rows(theta)] int seen = zeros_int_array(rows(theta));
    for (group in groups) {
      require_shape(group >= 1 && group <= rows(theta) && !seen[group],
                    "the second argument must give each observation's latent variable, but looks like numbers of ",
                    "trials; write the likelihood as a function, for laplace_marginal");
      seen[group] = 1;
    }
  }
  return bernoulli_logit_lpmf(y | (theta + offsets)[groups]);
}
