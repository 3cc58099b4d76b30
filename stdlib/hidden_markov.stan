// Hidden Markov models. Column t of `log_omega` holds the log density of observation t in each state, row i
// of `Gamma` the transitions from state i, and `rho` the probabilities of the first state.

@internal void check_hmm(matrix log_omega, matrix Gamma, vector rho) {
  int states = rows(log_omega);
  check_square("the transition matrix", Gamma);
  check_same_size("the rows of log densities", states, "those of the transition matrix", rows(Gamma));
  check_same_size("the rows of log densities", states, "the number of initial probabilities", rows(rho));
  validate_stochastic_row("the transition matrix", Gamma);
  validate_simplex("the vector of initial probabilities", rho);
}

// The forward algorithm on the log scale. Column t of `log_predicted` holds the log probability of each state
// given the observations before t, and has no derivative.
@internal @native void hmm_log_marginal(vector log_density, matrix log_predicted, matrix log_omega, matrix Gamma, vector rho);
@internal @native void hmm_smooth(matrix probabilities, matrix log_predicted, matrix log_omega, matrix Gamma);

@internal tuple(real, matrix) hmm_log_forward(matrix log_omega, matrix Gamma, vector rho) {
  vector[1] log_density;
  matrix[rows(log_omega), cols(log_omega)] log_predicted;
  hmm_log_marginal(log_density, log_predicted, log_omega, Gamma, rho);
  return (log_density[1], log_predicted);
}

// The scaled forward algorithm, which takes one logarithm for each observation. It forgets a state whose
// probability underflows, so it also counts the times that a possible state came near to that.
@internal tuple(real, int) hmm_scaled_forward(matrix log_omega, matrix Gamma, vector rho) {
  int states = rows(log_omega);
  vector[states] predicted = rho;
  real log_density = 0;
  int faint_states = 0;
  for (t in 1:cols(log_omega)) {
    // A state that cannot be reached must not set the scale, or the others could underflow.
    real largest = negative_infinity();
    for (k in 1:states) largest = predicted[k] > 0 && log_omega[k, t] > largest ? log_omega[k, t] : largest;
    real shift = is_inf(largest) ? 0.0 : detached(largest);
    vector[states] joint;
    for (k in 1:states) {
      real excess = log_omega[k, t] - shift;
      joint[k] = predicted[k] * exp(excess > 300 ? 300.0 : excess);
      faint_states += predicted[k] > 0 && excess > negative_infinity() && joint[k] < 1e-150;
    }
    real total = sum(joint);
    log_density += shift + log(total);
    vector[states] filtered = joint * (total > 0 ? 1 / total : 0.0);
    predicted = Gamma' * filtered;
  }
  return (log_density, faint_states);
}

// The scaled result is exact if no state was faint. It is also if every transition is possible, since a faint
// state is then entered again with a far larger probability. Both need each probability to be 0 or far from underflow.
real hmm_marginal(matrix log_omega, matrix Gamma, vector rho) {
  check_hmm(log_omega, Gamma, rho);
  int zero_transitions = 0;
  int tiny_probabilities = 0;
  for (p in Gamma) zero_transitions += p == 0;
  for (p in Gamma) tiny_probabilities += p > 0 && p < 1e-100;
  for (p in rho) tiny_probabilities += p > 0 && p < 1e-100;
  tuple(real, int) scaled = hmm_scaled_forward(log_omega, Gamma, rho);
  if (tiny_probabilities == 0 && (scaled.2 == 0 || zero_transitions == 0)) return scaled.1;
  return hmm_log_forward(log_omega, Gamma, rho).1;
}

@internal matrix hmm_log_predicted(matrix log_omega, matrix Gamma, vector rho) {
  check_hmm(log_omega, Gamma, rho);
  tuple(real, matrix[rows(log_omega), cols(log_omega)]) result = hmm_log_forward(log_omega, Gamma, rho);
  check_finite("the log density of the observations", result.1);
  return result.2;
}

matrix hmm_hidden_state_prob(data matrix log_omega, data matrix Gamma, data vector rho) {
  matrix[rows(log_omega), cols(log_omega)] log_predicted = hmm_log_predicted(log_omega, Gamma, rho);
  matrix[rows(log_omega), cols(log_omega)] probabilities;
  hmm_smooth(probabilities, log_predicted, log_omega, Gamma);
  return probabilities;
}

// Forward filtering and backward sampling.
array[] int hmm_latent_rng(matrix log_omega, matrix Gamma, vector rho) {
  int n = cols(log_omega);
  matrix[rows(log_omega), n] log_predicted = hmm_log_predicted(log_omega, Gamma, rho);
  matrix[rows(Gamma), cols(Gamma)] log_Gamma = log(Gamma);
  array[n] int path;
  for (t in countdown(n)) {
    vector[rows(log_omega)] log_weights = log_predicted[:, t] + log_omega[:, t];
    if (t < n) log_weights += log_Gamma[:, path[t + 1]];
    path[t] = weighted_position_rng(softmax(log_weights));
  }
  return path;
}
