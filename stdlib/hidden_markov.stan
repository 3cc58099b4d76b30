// Hidden Markov models. Column t of `log_omega` holds the log density of observation t in each state, row i
// of `Gamma` the transitions from state i, and `rho` the probabilities of the first state.

// The scaled forward algorithm: the probabilities of each state given the observations so far, and the log
// density of them all.
@internal tuple(matrix, real) hmm_filter(matrix log_omega, matrix Gamma, vector rho) {
  int states = rows(log_omega);
  check_square("the transition matrix", Gamma);
  check_same_size("the rows of log densities", states, "those of the transition matrix", rows(Gamma));
  check_same_size("the rows of log densities", states, "the number of initial probabilities", rows(rho));
  validate_stochastic_row("the transition matrix", Gamma);
  validate_simplex("the vector of initial probabilities", rho);
  matrix[states, cols(log_omega)] filtered;
  vector[states] predicted = rho;
  real log_density = 0;
  for (t in 1:cols(log_omega)) {
    // A state that cannot be reached must not set the scale, or the others could underflow.
    real largest = negative_infinity();
    for (k in 1:states) largest = predicted[k] > 0 && log_omega[k, t] > largest ? log_omega[k, t] : largest;
    real shift = is_inf(largest) ? 0.0 : detached(largest);
    vector[states] joint;
    for (k in 1:states) {
      real excess = log_omega[k, t] - shift;
      joint[k] = predicted[k] * exp(excess > 300 ? 300.0 : excess);
    }
    real total = sum(joint);
    log_density += shift + log(total);
    filtered[:, t] = joint * (total > 0 ? 1 / total : 0.0);
    predicted = Gamma' * filtered[:, t];
  }
  return (filtered, log_density);
}

real hmm_marginal(matrix log_omega, matrix Gamma, vector rho) { return hmm_filter(log_omega, Gamma, rho).2; }

@internal matrix hmm_filtered(matrix log_omega, matrix Gamma, vector rho) {
  tuple(matrix[rows(log_omega), cols(log_omega)], real) result = hmm_filter(log_omega, Gamma, rho);
  check_finite("the log density of the observations", result.2);
  return result.1;
}

matrix hmm_hidden_state_prob(data matrix log_omega, data matrix Gamma, data vector rho) {
  int states = rows(log_omega);
  matrix[states, cols(log_omega)] smoothed = hmm_filtered(log_omega, Gamma, rho);
  for (t in countdown(max(cols(log_omega) - 1, 0))) {
    vector[states] ratios = Gamma' * smoothed[:, t];
    for (k in 1:states) ratios[k] = ratios[k] > 0 ? smoothed[k, t + 1] / ratios[k] : 0.0;
    smoothed[:, t] = smoothed[:, t] .* (Gamma * ratios);
  }
  return smoothed;
}

// Forward filtering and backward sampling.
array[] int hmm_latent_rng(matrix log_omega, matrix Gamma, vector rho) {
  int n = cols(log_omega);
  matrix[rows(log_omega), n] filtered = hmm_filtered(log_omega, Gamma, rho);
  array[n] int path;
  for (t in countdown(n)) {
    vector[rows(log_omega)] weights = filtered[:, t];
    if (t < n) weights = weights .* Gamma[:, path[t + 1]];
    path[t] = weighted_position_rng(weights);
  }
  return path;
}
