// The draws that every `_rng` function is built from. Their callers check the arguments.

@native real std_normal_rng();
@internal @native real unit_uniform_rng();
@internal @native real unit_exponential_rng();
@internal @native real unit_gamma_rng(real shape);
@internal @native int poisson_count_rng(real rate);
@internal @native int binomial_count_rng(int trials, real p);
@internal @native int uniform_integer_rng(int low, int high);

// The log of a gamma draw, which for a small shape would itself underflow.
@internal real log_gamma_rng(real shape) {
  real larger = unit_gamma_rng(shape + 1);
  return log(larger) - unit_exponential_rng() / shape;
}

// The log odds of a beta draw.
@internal real logit_beta_rng(real a, real b) {
  real first = log_gamma_rng(a);
  return first - log_gamma_rng(b);
}

// A position, drawn in proportion to its weight. One of weight zero is never drawn.
@internal int weighted_position_rng(vector weights) {
  real left = unit_uniform_rng() * sum(weights);
  int position = 1;
  for (k in 1:rows(weights)) {
    if (left >= 0 && weights[k] > 0) position = k;
    left -= weights[k];
  }
  return position;
}
